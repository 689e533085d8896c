import { boolean, bound, callback, options, rule } from "../errors/rules.ts";
import { DEFAULT_LIMITS, type Limits } from "../image/limits.ts";
import { defaultPool, EDGE_MEMORY, type Pool, WorkerPool } from "../pool/pool.ts";
import { isEdge } from "../runtime/environment.ts";
import { WINDOW_RULES } from "../scheduler/map-concurrent.ts";
import type { Progress, Tally } from "./trail.ts";

export interface RunOptions {
  pool?: Pool;
  signal?: AbortSignal;
  limits?: Partial<Limits>;
  /** Whether a damaged or cut-short file gives what is there, with a warning, instead of failing. */
  partial?: boolean;
  /** What each item's `meta` starts as. */
  meta?: Record<string, unknown>;
  onProgress?: (progress: Progress) => void;
}

/** What all the items of one `run` or `map` share. */
export interface Settings extends Pick<RunOptions, "meta" | "onProgress"> {
  readonly pool: WorkerPool;
  readonly limits: Limits;
  readonly partial: boolean;
  readonly add: (input: unknown) => void;
  readonly tally?: Tally;
}

const LIMITS: Limits = isEdge ? { ...DEFAULT_LIMITS, memory: EDGE_MEMORY } : DEFAULT_LIMITS;

export const checkLimits = options<Partial<Limits>>(
  Object.fromEntries(Object.keys(LIMITS).map((name) => [name, bound(0)])) as never,
);

export const checkMeta = rule<Record<string, unknown>>(
  "an object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);

export const RUN_RULES = {
  pool: rule<Pool>("a pool from createPool()", (value) => value instanceof WorkerPool),
  signal: WINDOW_RULES.signal,
  limits: checkLimits,
  partial: boolean,
  meta: checkMeta,
  onProgress: callback<(progress: Progress) => void>,
};

export const limitsOf = ({ limits }: RunOptions): Limits => (limits ? { ...LIMITS, ...limits } : LIMITS);

export function settle(given: RunOptions, add: Settings["add"], tally?: Tally): Settings {
  const { pool = defaultPool(), partial = false, meta, onProgress } = given;
  return { pool: pool as WorkerPool, limits: limitsOf(given), partial, meta, onProgress, add, tally };
}
