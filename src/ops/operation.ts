import type { Rule } from "../errors/rules.ts";

/** A built-in stage. */
export interface Operation<Options> {
  /** Checks what the user passed, on the caller's thread. What it returns is sent to the worker. */
  readonly check: Rule<Options>;
}
