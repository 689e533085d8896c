import { type ErrorCode, PixmillError } from "../errors/pixmill-error.ts";

/** An answer other than an image. Its message is for the client, and its cause is not. */
export class Refusal extends Error {
  static override readonly name = "Refusal";
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, message: string, options: ErrorOptions & { headers?: Record<string, string> } = {}) {
    super(message, options);
    this.status = status;
    this.headers = options.headers ?? {};
  }

  toResponse(withBody: boolean): Response {
    const headers = {
      "content-type": "text/plain; charset=utf-8",
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
      ...this.headers,
    };
    return new Response(withBody ? `${this.message}\n` : null, { status: this.status, headers });
  }
}

const STATUSES: Partial<Record<ErrorCode, number>> = {
  "invalid-option": 400,
  "too-large": 413,
  unsupported: 415,
  corrupt: 422,
  truncated: 422,
};

export function refusalOf(cause: unknown): Refusal {
  if (cause instanceof Refusal) return cause;
  const status = cause instanceof PixmillError && STATUSES[cause.code];
  return new Refusal(status || 500, status ? cause.message : "The image could not be made.", { cause });
}

export const busy = (): Refusal =>
  new Refusal(503, "Too many images are waiting. Try again in a moment.", { headers: { "retry-after": "1" } });

export const notFound = (): Refusal => new Refusal(404, "There is no such image.");
