// The image that `overlay` lays on: kept in the pipeline, sent with each job, and decoded once in each worker.

import { base64, base64nopad } from "@scure/base";
import { blame, PixmillError } from "../../errors/pixmill-error.ts";
import { invalid, type Rule } from "../../errors/rules.ts";
import { sameBytes } from "../../image/bytes.ts";
import { checkPixels } from "../../image/pixels.ts";
import type { Pixels } from "../../image/shape.ts";
import type { Tools } from "../operation.ts";

/** A file's bytes, a `Blob`, RGBA pixels, or a base64 `data:` URL. */
export type OverlayImage = ArrayBufferView | ArrayBuffer | Blob | Pixels | string;

const DATA_URL = /^data:[^,]*;base64,/;
/** How many bytes of decoded images a worker keeps. */
const CACHE_BYTES = 32 * 2 ** 20;

export class StoredImage {
  readonly content: Uint8Array | Blob | Pixels;

  constructor(content: Uint8Array | Blob | Pixels) {
    this.content = content;
  }

  toJSON(): string {
    if (this.content instanceof Uint8Array) return `data:;base64,${base64.encode(this.content)}`;
    throw new PixmillError("invalid-option", "JSON can hold an overlay only as a file's bytes. Pass a Uint8Array.");
  }
}

/** Takes a copy, since a pipeline never changes. */
export const checkImage: Rule<StoredImage> = (value, name) => {
  if (value instanceof Blob) return new StoredImage(value);
  if (value instanceof ArrayBuffer) return new StoredImage(new Uint8Array(value.slice(0)));
  if (ArrayBuffer.isView(value))
    return new StoredImage(new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice());
  if (Object(value).data) {
    const pixels = checkPixels(value as Pixels, name);
    return new StoredImage({ ...pixels, data: new Uint8Array(pixels.data) });
  }
  if (typeof value !== "string" || !DATA_URL.test(value))
    invalid(name, "bytes, a Blob, pixels or a base64 data URL", value);
  try {
    return new StoredImage(base64nopad.decode(value.replace(DATA_URL, "").replace(/[\s=]/g, "")));
  } catch {
    return invalid(name, "valid base64", value);
  }
};

/** Latest first. */
let recent: { bytes: Uint8Array; pixels: Pixels }[] = [];

export async function pixelsOf({ content }: Pick<StoredImage, "content">, decode: Tools["decode"]): Promise<Pixels> {
  if ("width" in content) return content;
  const bytes = content instanceof Uint8Array ? content : new Uint8Array(await content.arrayBuffer());
  const entry = recent.find((known) => sameBytes(known.bytes, bytes)) ?? {
    bytes,
    pixels: await decode(bytes).catch(blame("In the overlay's image")),
  };
  let room = CACHE_BYTES;
  recent = [...new Set([entry, ...recent])].filter((known) => {
    room -= known.bytes.length + known.pixels.data.length;
    return known === entry || room >= 0;
  });
  return entry.pixels;
}
