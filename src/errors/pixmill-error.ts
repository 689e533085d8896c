export type ErrorCode =
  "unsupported" | "corrupt" | "truncated" | "too-large" | "invalid-option" | "stage-failed" | "timeout" | "worker-died";

/** One line of an item's audit trail. */
export interface StageRecord {
  name: string;
  status: "done" | "failed" | "skipped";
  /** Tries made, counting the first. */
  attempts: number;
  /** Milliseconds since the epoch. */
  startedAt: number;
  ms: number;
  /** Why the stage failed, or why its `undo` did. */
  error?: PixmillError;
  /** How the stage's `undo` went, if it ran. */
  undo?: "done" | "failed";
}

/** Every failure. The message names the cause and the way out. */
export class PixmillError extends Error {
  /** Logs show the class's own name, which minifying would change. */
  static override readonly name = "PixmillError";
  override readonly name = "PixmillError";
  readonly code: ErrorCode;
  /** The stage that failed, when a pipeline was running. */
  declare stage?: string;
  /** The item's audit trail. */
  declare stages?: StageRecord[];

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const messageOf = (error: unknown): string => String(Object(error).message ?? error);

/** A handler that throws a `PixmillError` again, with the place where it happened before its message. */
export const blame =
  (place: string) =>
  (error: unknown): never => {
    if (!(error instanceof PixmillError)) throw error;
    throw new PixmillError(error.code, `${place}: ${error.message}`, { cause: error });
  };
