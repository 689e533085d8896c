import { PixmillError } from "../errors/pixmill-error.ts";

export const refusal = (message: string): PixmillError => new PixmillError("invalid-option", message);

export function refuse(message: string): never {
  throw refusal(message);
}
