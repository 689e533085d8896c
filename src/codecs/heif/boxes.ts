// The boxes of ISO/IEC 14496-12, which HEIC, AVIF and JPEG XL's container are made of.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { ascii, concat, dataView } from "../../image/bytes.ts";

/** A 65,535-tile grid needs no more in one place. It keeps a file of tiny boxes from filling memory. */
export const MOST_ENTRIES = 70_000;

export interface Box {
  readonly type: string;
  readonly body: Uint8Array;
}

export const cutShort = (): PixmillError => new PixmillError("truncated", "This file is cut short.");

/** Reads big-endian fields in turn. Past the end it throws a `RangeError`. */
export class Fields {
  readonly #bytes: Uint8Array;
  offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  bytes(length: number): Uint8Array {
    if (this.offset + length > this.#bytes.length) throw new RangeError("A box is too short.");
    this.offset += length;
    return this.#bytes.subarray(this.offset - length, this.offset);
  }

  uint(length: number): number {
    return this.bytes(length).reduce((value, byte) => value * 256 + byte, 0);
  }

  /** A list whose length comes first, in `length` bytes. */
  list<T>(length: number, read: () => T): T[] {
    const count = this.uint(length);
    if (count > MOST_ENTRIES) throw new RangeError("A list is too long.");
    return Array.from({ length: count }, read);
  }

  name(): string {
    return String.fromCharCode(...this.bytes(4));
  }

  /** The start of a "full" box. */
  head(): { version: number; flags: number } {
    return { version: this.uint(1), flags: this.uint(3) };
  }

  rest(): Uint8Array {
    return this.#bytes.subarray(this.offset);
  }
}

/** The boxes that lie one after another. The last may be cut short, and whatever is no box ends the list. */
export function readBoxes(bytes: Uint8Array = new Uint8Array()): (Box & { readonly whole: boolean })[] {
  const boxes = [];
  for (let start = 0; start + 8 <= bytes.length;) {
    const fields = new Fields(bytes.subarray(start));
    const [short, type] = [fields.uint(4), fields.name()];
    const size = short === 1 && fields.rest().length >= 8 ? fields.uint(8) : short || bytes.length - start;
    if (size < fields.offset) break;
    boxes.push({
      type,
      body: bytes.subarray(start + fields.offset, start + size),
      whole: start + size <= bytes.length,
    });
    if (boxes.length > MOST_ENTRIES) throw new RangeError("It has too many boxes.");
    start += size;
  }
  return boxes;
}

export const bodyOf = (boxes: readonly Box[], type: string): Uint8Array | undefined =>
  boxes.find((box) => box.type === type)?.body;

export function writeBox(type: string, ...body: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
  const box = concat([new Uint8Array(4), ascii(type), ...body]);
  dataView(box).setUint32(0, box.length);
  return box;
}

/** The TIFF structure in an Exif item or box, which starts with the offset to it. */
export function tiffOf(payload: Uint8Array | undefined): Uint8Array | undefined {
  return payload && payload.length > 4 ? payload.slice(4 + dataView(payload).getUint32(0)) : undefined;
}
