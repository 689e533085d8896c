import { PixmillError } from "./pixmill-error.ts";

/** Gives back a value that a caller passed as `name`, or throws `invalid-option`. */
export type Rule<T> = (value: unknown, name: string) => T;

type Rules<T> = { [Key in keyof T]-?: Rule<T[Key]> };

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export function invalid(name: string, expected: string, value: unknown): never {
  throw new PixmillError("invalid-option", `${name} must be ${expected}, not ${describe(value)}.`);
}

export function rule<T>(expected: string, accepts: (value: unknown) => boolean): Rule<T> {
  return (value, name) => (accepts(value) ? (value as T) : invalid(name, expected, value));
}

function ranged(kind: string, isKind: (value: unknown) => boolean) {
  return (least: number, most = Infinity) =>
    rule<number>(
      most === Infinity ? `${kind} of at least ${least}` : `${kind} from ${least} to ${most}`,
      (value) => isKind(value) && (value as number) >= least && (value as number) <= most,
    );
}

export const number = ranged("a number", Number.isFinite);
export const integer = ranged("a whole number", Number.isSafeInteger);
/** A count that may be `Infinity`. */
export const bound = ranged("a whole number", (value) => Number.isSafeInteger(value) || value === Infinity);
export const boolean = rule<boolean>("true or false", (value) => typeof value === "boolean");
export const text = rule<string>("a string", (value) => typeof value === "string");

export function callback<T>(value: unknown, name: string): T {
  return typeof value === "function" ? (value as T) : invalid(name, "a function", value);
}

export function oneOf<const T>(choices: readonly T[]): Rule<T> {
  return rule(`one of ${choices.map(describe).join(", ")}`, (value) => choices.includes(value as T));
}

export function optional<T>(inner: Rule<T>): Rule<T | undefined> {
  return (value, name) => (value === undefined ? undefined : inner(value, name));
}

export function listOf<T>(inner: Rule<T>): Rule<T[]> {
  return (value, name) =>
    Array.isArray(value)
      ? Array.from(value, (item, i) => inner(item, `${name}[${i}]`))
      : invalid(name, "a list", value);
}

/** An object with only these keys. The result is a copy, without the keys that are undefined. */
export function fields<T extends object>(rules: Rules<T>): Rule<T> {
  return (value = {}, name) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) invalid(name, "an object", value);
    const unknown = Object.keys(value).find((key) => !Object.hasOwn(rules, key));
    if (unknown !== undefined) {
      const known = Object.keys(rules).join(", ");
      throw new PixmillError("invalid-option", `${name} has no option ${describe(unknown)}. It takes ${known}.`);
    }
    const checked = Object.entries<Rule<unknown>>(rules).map(([key, inner]) => [
      key,
      inner((value as Record<string, unknown>)[key], `${name}.${key}`),
    ]);
    return Object.fromEntries(checked.filter(([, inner]) => inner !== undefined));
  };
}

/** Like `fields`, where every key may be left out. */
export function options<T extends object>(rules: Rules<Required<T>>): Rule<T> {
  const relaxed = Object.entries<Rule<unknown>>(rules).map(([key, inner]) => [key, optional(inner)]);
  return fields(Object.fromEntries(relaxed));
}
