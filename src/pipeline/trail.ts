import { messageOf, PixmillError, type StageRecord } from "../errors/pixmill-error.ts";

export interface Progress {
  index: number;
  stage: string;
  /** From 0 to 1. Neighbouring built-in stages run as one pass, which goes by the name of the first. */
  fraction: number;
}

/** Whoever keeps count of a batch's stages. */
export interface Tally {
  queued(stage: string, change: number): void;
  finished(record: StageRecord): void;
}

export function stageFailed(name: string, cause: unknown, attempts = 1): PixmillError {
  const tries = attempts > 1 ? ` after ${attempts} attempts` : "";
  const error = new PixmillError("stage-failed", `The stage "${name}" failed${tries}: ${messageOf(cause)}`, { cause });
  error.stage = name;
  return error;
}

/** A copy of an error for one item to sign, since one error may end several items. */
export function atStage(name: string, original: unknown): PixmillError {
  if (!(original instanceof PixmillError)) return stageFailed(name, original);
  const { code, message, cause, stack } = original;
  const error = Object.assign(new PixmillError(code, message, cause === undefined ? undefined : { cause }), original);
  return Object.assign(error, { stack, stage: original.stage ?? name });
}

/** One item's audit trail, and the news of its progress. */
export class Trail {
  readonly records: StageRecord[] = [];
  readonly #tally: Tally | undefined;
  /** Absent when nobody listens. */
  readonly progress: ((stage: string, fraction: number) => void) | undefined;

  constructor(tally: Tally | undefined, progress: Trail["progress"]) {
    this.#tally = tally;
    this.progress = progress;
  }

  /** A stage counts as skipped until it is settled. */
  open(name: string): StageRecord {
    const record: StageRecord = { name, status: "skipped", attempts: 0, startedAt: Date.now(), ms: 0 };
    this.records.push(record);
    return record;
  }

  settle(record: StageRecord, outcome: Partial<StageRecord>): void {
    Object.assign(record, { status: outcome.error ? "failed" : "done", attempts: 1 }, outcome);
    this.#tally?.finished(record);
    if (!outcome.error) this.progress?.(record.name, 1);
  }

  fail(record: StageRecord, error: PixmillError, outcome?: Partial<StageRecord>): PixmillError {
    this.settle(record, { ...outcome, error });
    return error;
  }

  /** A switch for whether this item is in a stage's queue. */
  queue(stage: string): (waiting: boolean) => void {
    let queued = false;
    return (waiting) => {
      if (waiting !== queued) this.#tally?.queued(stage, waiting ? 1 : -1);
      queued = waiting;
    };
  }
}
