import { PixmillError } from "../errors/pixmill-error.ts";

export function refuse(message: string): never {
  throw new PixmillError("invalid-option", message);
}

/** A well-formed call about something that is not there, or that has moved on. */
export class StaleError extends PixmillError {
  readonly reason: "missing" | "conflict";

  constructor(reason: "missing" | "conflict", message: string) {
    super("invalid-option", message);
    this.reason = reason;
  }
}

export const quote = (value: unknown) => JSON.stringify(value ?? null).slice(0, 120);
