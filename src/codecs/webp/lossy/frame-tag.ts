// The ten plain bytes that open a key frame (RFC 6386, section 9.1).
import { PixmillError } from "../../../errors/pixmill-error.ts";
import { ascii, dataView, hasText } from "../../../image/bytes.ts";
import type { Size } from "../../../image/shape.ts";

export const TAG_BYTES = 10;
const START_CODE = "\x9d\x01\x2a";
const INTER_FRAME = 1;
const SHOWN = 1 << 4;
const LAST_VERSION = 3;
/** The two bits above each side ask for scaling, which WebP ignores. */
const SIDE_MASK = 0x3fff;

export interface FrameTag extends Size {
  readonly firstPartitionBytes: number;
}

export const macroblocksIn = (pixels: number): number => Math.ceil(pixels / 16);

export const damaged = (cause: string): PixmillError =>
  new PixmillError("corrupt", `This WebP is damaged: ${cause}. Try another copy of the file.`);

export const cutShort = (): PixmillError =>
  new PixmillError("truncated", "This WebP is cut short before its picture starts. Try another copy of the file.");

export function readFrameTag(payload: Uint8Array): FrameTag {
  if (payload.length < TAG_BYTES) throw cutShort();
  const view = dataView(payload);
  const bits = view.getUint32(0, true) & 0xffffff;
  if (bits & INTER_FRAME || !hasText(payload, 3, START_CODE)) throw damaged("its lossy data is not a VP8 key frame");
  if (((bits >> 1) & 7) > LAST_VERSION) throw damaged("its lossy data has an unknown version");
  if (!(bits & SHOWN)) throw damaged("its lossy frame is marked as hidden");
  const width = view.getUint16(6, true) & SIDE_MASK;
  const height = view.getUint16(8, true) & SIDE_MASK;
  if (!width || !height) throw damaged(`its size is ${width}x${height}`);
  return { width, height, firstPartitionBytes: bits >> 5 };
}

export function readLossySize(payload: Uint8Array): Size {
  const { width, height } = readFrameTag(payload);
  return { width, height };
}

export function writeFrameTag({ width, height, firstPartitionBytes }: FrameTag): Uint8Array {
  const tag = new Uint8Array(TAG_BYTES);
  const view = dataView(tag);
  view.setUint32(0, (firstPartitionBytes << 5) | SHOWN, true);
  tag.set(ascii(START_CODE), 3);
  view.setUint16(6, width, true);
  view.setUint16(8, height, true);
  return tag;
}
