import { isList, isObject, type Json, type JsonObject } from "../json.ts";
import { quote, refuse } from "../refusal.ts";

export type Tree = readonly [name: string, attributes: JsonObject, children: readonly Tree[]];

/** Looks at this level only. */
export function isTree(value: unknown): value is Tree {
  return isList(value) && value.length === 3 && typeof value[0] === "string" && isObject(value[1]) && isList(value[2]);
}

/** A node's attributes, each taken by whoever understands it, so that a misspelled one is left over and refused. */
export class Attributes {
  readonly #left: Map<string, Json>;
  readonly #known: string[] = [];

  constructor(attributes: JsonObject) {
    this.#left = new Map(Object.entries(attributes));
  }

  /** The attribute under its name or one of its short forms. */
  take(name: string, ...aliases: string[]): Json | undefined {
    this.#known.push(name);
    if (this.#left.size === 0) return undefined;
    const key = [name, ...aliases].find((candidate) => this.#left.has(candidate)) ?? name;
    const value = this.#left.get(key);
    this.#left.delete(key);
    return value;
  }

  takeText(name: string, ...aliases: string[]): string | undefined {
    const value = this.take(name, ...aliases) ?? undefined;
    return value === undefined || typeof value === "string"
      ? value
      : refuse(`${name} must be text, not ${quote(value)}.`);
  }

  /** The key whose value is null, as in `["wait", { "1h": null }, []]`. */
  takeBare(): string | undefined {
    for (const [key, value] of this.#left) if (value === null && this.#left.delete(key)) return key;
  }

  takeRest(): JsonObject {
    const rest = Object.fromEntries(this.#left);
    this.#left.clear();
    return rest;
  }

  checkAllTaken(): void {
    for (const key of this.#left.keys())
      refuse(`It has no attribute ${quote(key)}. It takes ${this.#known.join(", ")}.`);
  }
}
