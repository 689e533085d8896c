import type { Frame, Header, Table, Tables, Write } from "./records.ts";

/** A run is tables of small records, so that a step reads and writes only those that it touches. */
export type State = Map<string, Map<string, unknown>>;

export function applyWrites(state: State, writes: readonly Write[]): void {
  for (const [table, key, value] of writes) {
    const records = state.get(table) ?? new Map();
    if (value === undefined) records.delete(key);
    else records.set(key, value);
    if (records.size === 0) state.delete(table);
    else state.set(table, records);
  }
}

/** The writes that build this state from nothing. */
export function allWrites(state: State): Write[] {
  return [...state].flatMap(([table, records]) => Array.from(records, ([key, value]): Write => [table, key, value]));
}

interface Edits {
  records: Map<string, unknown>;
  growth: number;
}

/** A state as it will be after some writes. The state underneath is never changed. */
export class Draft {
  readonly #state: State;
  readonly #edits = new Map<string, Edits>();

  constructor(state: State) {
    this.#state = state;
  }

  get<T extends Table>(table: T, key: string): Readonly<Tables[T]> | undefined {
    const edited = this.#edits.get(table)?.records;
    return (edited?.has(key) ? edited.get(key) : this.#state.get(table)?.get(key)) as Tables[T] | undefined;
  }

  /** A record that must be there, as a copy whose own properties may be assigned. */
  edit<T extends "run" | "frames" | "calls">(table: T, key: string): Tables[T] {
    const edited = this.#edits.get(table)?.records.get(key);
    if (edited) return edited as Tables[T];
    const copy = { ...this.get(table, key) } as Tables[T];
    this.set(table, key, copy);
    return copy;
  }

  set<T extends Table>(table: T, key: string, value: Tables[T] | undefined): void {
    let edits = this.#edits.get(table);
    if (!edits) {
      edits = { records: new Map(), growth: 0 };
      this.#edits.set(table, edits);
    }
    const isStored = this.#state.get(table)?.has(key) ?? false;
    const existed = edits.records.has(key) ? edits.records.get(key) !== undefined : isStored;
    edits.growth += Number(value !== undefined) - Number(existed);
    if (value === undefined && !isStored) edits.records.delete(key);
    else edits.records.set(key, value);
  }

  size(table: Table): number {
    return (this.#state.get(table)?.size ?? 0) + (this.#edits.get(table)?.growth ?? 0);
  }

  entries<T extends Table>(table: T): [string, Tables[T]][] {
    const [stored, edited] = [this.#state.get(table), this.#edits.get(table)?.records];
    const records = stored && edited ? new Map([...stored, ...edited]) : (stored ?? edited);
    return records ? ([...records].filter(([, value]) => value !== undefined) as [string, Tables[T]][]) : [];
  }

  clear(table: Table): void {
    if (this.size(table) > 0) for (const [key] of this.entries(table)) this.set(table, key, undefined);
  }

  get header(): Readonly<Header> {
    return this.get("run", "header") as Header;
  }

  frame(id: string): Readonly<Frame> {
    return this.get("frames", id) as Frame;
  }

  parentOf({ parent }: Frame): Readonly<Frame> | undefined {
    return parent === undefined ? undefined : this.frame(parent);
  }

  writes(): Write[] {
    const writes: Write[] = [];
    for (const [table, { records }] of this.#edits) {
      for (const [key, value] of records) writes.push(value === undefined ? [table, key] : [table, key, value]);
    }
    return writes;
  }
}
