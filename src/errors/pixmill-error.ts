export type ErrorCode =
  "unsupported" | "corrupt" | "truncated" | "too-large" | "invalid-option" | "stage-failed" | "timeout" | "worker-died";

/** Every failure. The message names the cause and the way out. */
export class PixmillError extends Error {
  override readonly name = "PixmillError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
