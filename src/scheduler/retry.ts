/** A run of further tries. It is plain data, so a workflow can store it. */
export interface Backoff {
  /** How many tries may follow the first; `Infinity` for no end. */
  readonly retries: number;
  /** Milliseconds before the first of them. */
  readonly delay: number;
  /** What each delay is multiplied by to give the next. The default is 1. */
  readonly factor?: number;
}

/** Timers take a signed 32-bit count of milliseconds, and fire at once when given more. */
export const LONGEST_TIMER = 2 ** 31 - 1;

/**
 * The milliseconds to wait after a number of failures, counted from 1, or `undefined` when no try is left.
 * The runs in `schedule` are used up in turn.
 */
export function retryDelay(schedule: readonly Backoff[], failures: number): number | undefined {
  let earlier = failures - 1;
  for (const { retries, delay, factor = 1 } of schedule) {
    if (earlier < retries) return delay && Math.min(delay * factor ** earlier, Math.max(delay, LONGEST_TIMER));
    earlier -= retries;
  }
}
