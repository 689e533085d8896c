// The start of a JPEG XL codestream (ISO/IEC 18181-1, annex D), bare or in its container (18181-2).
import { concat } from "../../image/bytes.ts";
import type { Size } from "../../image/shape.ts";
import { type Box, bodyOf, cutShort, readBoxes, tiffOf } from "../heif/boxes.ts";
import type { PluginHeader } from "../plugin.ts";

/** One of a field's four codings: a constant, or a base and a count of bits to add to it. */
type Coding = number | readonly [base: number, bits: number];

/** Widths for a height of `RATIO_UNIT`: 1:1, 6:5, 4:3, 3:2, 16:9, 5:4 and 2:1. */
const RATIOS = [180, 216, 240, 270, 320, 225, 360];
const RATIO_UNIT = 180;
/** All that is read lies within this. */
const HEAD_BYTES = 256;

class Bits {
  readonly #bytes: Uint8Array;
  #position = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  read(count: number): number {
    if (this.#position + count > this.#bytes.length * 8) throw cutShort();
    let value = 0;
    for (let bit = 0; bit < count; bit++, this.#position++) {
      value += ((this.#bytes[this.#position >> 3] >> (this.#position & 7)) & 1) * 2 ** bit;
    }
    return value;
  }

  choice(...codings: Coding[]): number {
    const coding = codings[this.read(2)];
    return typeof coding === "number" ? coding : coding[0] + this.read(coding[1]);
  }
}

function readSize(bits: Bits, readSide: (inEights: number) => number): Size {
  const inEights = bits.read(1);
  const height = readSide(inEights);
  const ratio = bits.read(3);
  return { width: ratio ? Math.floor((height * RATIOS[ratio - 1]) / RATIO_UNIT) : readSide(inEights), height };
}

const readPictureSize = (bits: Bits) =>
  readSize(bits, (inEights) => (inEights ? 8 * (1 + bits.read(5)) : bits.choice([1, 9], [1, 13], [1, 18], [1, 30])));

const readPreviewSize = (bits: Bits) =>
  readSize(bits, (inEights) =>
    inEights ? 8 * bits.choice(16, 32, [1, 5], [33, 9]) : bits.choice([1, 6], [65, 8], [321, 10], [1345, 12]),
  );

function skipTiming(bits: Bits): void {
  bits.choice(100, 1000, [1, 10], [1, 30]);
  bits.choice(1, 1001, [1, 8], [1, 10]);
  bits.choice(0, [0, 3], [0, 16], [0, 32]);
  bits.read(1);
}

function skipDepth(bits: Bits): void {
  const isFloat = bits.read(1);
  bits.choice(0, 0, 0, [1, 6]);
  if (isFloat) bits.read(4);
}

function readMetadata(bits: Bits) {
  const metadata = { orientation: 1, animated: false, alpha: false };
  const isDefault = bits.read(1);
  if (isDefault) return metadata;
  if (bits.read(1)) {
    metadata.orientation = 1 + bits.read(3);
    if (bits.read(1)) readPictureSize(bits);
    if (bits.read(1)) readPreviewSize(bits);
    metadata.animated = !!bits.read(1);
    if (metadata.animated) skipTiming(bits);
  }
  skipDepth(bits);
  bits.read(1);
  // Any extra channel may be alpha, and nearly always is.
  metadata.alpha = bits.choice(0, 1, [2, 4], [1, 12]) > 0;
  return metadata;
}

/** A codestream may be split among boxes, each of which starts with its number. */
function headOf(boxes: readonly Box[]): Uint8Array {
  const parts = boxes.filter(({ type }) => type === "jxlp").slice(0, HEAD_BYTES);
  return bodyOf(boxes, "jxlc") ?? concat(parts.map(({ body }) => body.subarray(4, HEAD_BYTES)));
}

/** The size is as stored, before the orientation. */
export function readJxlHeader(bytes: Uint8Array): PluginHeader & { readonly orientation: number } {
  const boxes = bytes[0] === 0xff ? undefined : readBoxes(bytes);
  if (boxes?.some(({ type, whole }) => !whole && type.startsWith("jxl"))) throw cutShort();
  const bits = new Bits(boxes ? headOf(boxes) : bytes);
  if (bits.read(16) !== 0x0aff) throw new RangeError("Its codestream has no signature.");
  return { ...readPictureSize(bits), ...readMetadata(bits), exif: tiffOf(boxes && bodyOf(boxes, "Exif")) };
}
