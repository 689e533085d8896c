import type { Scope } from "../scheduler/scope.ts";

export interface StageContext<In = unknown> {
  /** Aborted when the item is cancelled, or this attempt runs out of time. */
  readonly signal: AbortSignal;
  /** Counted from 1. */
  readonly attempt: number;
  /** Adds an item to the batch. It never waits. */
  readonly add: (input: In) => void;
}

/** Its signal is made only if it is read. */
export class Context implements StageContext {
  readonly #scope: Scope;
  readonly attempt: number;
  readonly add: (input: unknown) => void;

  constructor(scope: Scope, attempt: number, add: (input: unknown) => void) {
    this.#scope = scope;
    this.attempt = attempt;
    this.add = add;
  }

  get signal(): AbortSignal {
    return this.#scope.signal;
  }
}
