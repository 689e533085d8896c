// The five bytes that open a "VP8L" chunk (RFC 9649, 3.4).
import { PixmillError } from "../../../errors/pixmill-error.ts";
import { dataView } from "../../../image/bytes.ts";
import type { Size } from "../../../image/shape.ts";
import { littleEndian } from "../chunks.ts";

export const LOSSLESS_HEADER_BYTES = 5;
const SIGNATURE = 0x2f;
const SIDE_BITS = 14;
const SIDE_MASK = (1 << SIDE_BITS) - 1;
const ALPHA_USED = 1 << 28;
const VERSION_SHIFT = 29;

type LosslessHeader = Size & { readonly alpha: boolean };

export function readLosslessHeader(payload: Uint8Array): LosslessHeader {
  const fields = dataView(payload).getUint32(1, true);
  if (payload[0] !== SIGNATURE || fields >>> VERSION_SHIFT !== 0) {
    throw new PixmillError("corrupt", "This WebP is damaged: its lossless header is wrong. Export it again.");
  }
  return {
    width: (fields & SIDE_MASK) + 1,
    height: ((fields >> SIDE_BITS) & SIDE_MASK) + 1,
    alpha: (fields & ALPHA_USED) !== 0,
  };
}

export function writeLosslessHeader({ width, height, alpha }: LosslessHeader): number[] {
  return [SIGNATURE, ...littleEndian(4, (width - 1) | ((height - 1) << SIDE_BITS) | (alpha ? ALPHA_USED : 0))];
}
