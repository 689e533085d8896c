import { PixmillError } from "../errors/pixmill-error.ts";

/** Says what a file that no codec reads is. */
export function refuseForeign(bytes: Uint8Array): never {
  const what = bytes.length ? "This is not an image in a format that pixmill knows." : "This file is empty.";
  throw new PixmillError("unsupported", `${what} It reads JPEG, PNG, GIF and WebP.`);
}
