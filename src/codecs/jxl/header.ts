// The start of a JPEG XL codestream (ISO/IEC 18181-1, annex D), bare or in its container (18181-2).
import { concat } from "../../image/bytes.ts";
import type { Size } from "../../image/shape.ts";
import { type Box, bodyOf, cutShort, readBoxes, tiffOf } from "../heif/boxes.ts";
import type { PluginHeader } from "../plugin.ts";
import { Bits } from "./bits.ts";
import { type JxlSamples, PLAIN_SAMPLES, readSamples } from "./samples.ts";

export interface JxlHeader extends PluginHeader, JxlSamples {
  readonly orientation: number;
}

/** Widths for a height of `RATIO_UNIT`: 1:1, 6:5, 4:3, 3:2, 16:9, 5:4 and 2:1. */
const RATIOS = [180, 216, 240, 270, 320, 225, 360];
const RATIO_UNIT = 180;
/** All that is read lies within this many bytes, and this many boxes. */
const [HEAD_BYTES, HEAD_PARTS] = [16_384, 256];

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
  bits.skip(1);
}

function readMetadata(bits: Bits) {
  const display = { orientation: 1, animated: false };
  const isDefault = bits.flag();
  if (isDefault) return { ...display, ...PLAIN_SAMPLES };
  if (bits.flag()) {
    display.orientation = 1 + bits.read(3);
    if (bits.flag()) readPictureSize(bits);
    if (bits.flag()) readPreviewSize(bits);
    display.animated = bits.flag();
    if (display.animated) skipTiming(bits);
  }
  return { ...display, ...readSamples(bits) };
}

const boxesOf = (file: Uint8Array) => (file[0] === 0xff ? undefined : readBoxes(file));

/** The start of the codestream. It may be split among boxes, each of which starts with its number. */
function headOf(file: Uint8Array, boxes: readonly Box[] | undefined): Uint8Array[] {
  if (!boxes) return [file.subarray(0, HEAD_BYTES)];
  const parts = boxes.filter(({ type }) => type === "jxlc" || type === "jxlp").slice(0, HEAD_PARTS);
  return parts.map(({ type, body }) => body.subarray(type === "jxlp" ? 4 : 0, HEAD_BYTES));
}

/** The size is as stored, before the orientation. */
export function readJxlHeader(bytes: Uint8Array): JxlHeader {
  const boxes = boxesOf(bytes);
  if (boxes?.some(({ type, whole }) => !whole && type.startsWith("jxl"))) throw cutShort();
  const bits = new Bits(concat(headOf(bytes, boxes)));
  if (bits.read(16) !== 0x0aff) throw new RangeError("Its codestream has no signature.");
  return { ...readPictureSize(bits), ...readMetadata(bits), exif: tiffOf(boxes && bodyOf(boxes, "Exif")) };
}
