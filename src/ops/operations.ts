import type { Operation } from "./operation.ts";

/** The built-in stages, by name. */
export const OPERATIONS = {} satisfies Record<string, Operation<unknown>>;
