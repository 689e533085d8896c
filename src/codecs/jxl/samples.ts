// The part of a JPEG XL header that says what its samples mean: their depth, extra channels and colour.
import type { Bits } from "./bits.ts";

export interface JxlSamples {
  readonly alpha: boolean;
  readonly cmyk: boolean;
  /** As in ITU-T H.273. It is absent for sRGB's defaults, a profile or a plain gamma. */
  readonly transfer?: number;
}

export const PLAIN_SAMPLES: JxlSamples = { alpha: false, cmyk: false };

const [ALPHA, SPOT_COLOR, BLACK, SENSOR] = [0, 2, 4, 5];
const [GRAY, XYB] = [1, 2];
/** A white point or primaries that are given as points. */
const CUSTOM = 2;

function skipDepth(bits: Bits): void {
  const isFloat = bits.flag();
  bits.choice(0, 0, 0, [1, 6]);
  if (isFloat) bits.skip(4);
}

function readChannelType(bits: Bits): number {
  const isDefault = bits.flag();
  if (isDefault) return ALPHA;
  const type = bits.enumerated();
  skipDepth(bits);
  bits.choice(0, 3, 4, [1, 3]);
  const nameBytes = bits.choice(0, [0, 4], [16, 5], [48, 10]);
  bits.skip(nameBytes * 8);
  if (type === SPOT_COLOR) bits.skip(4 * 16);
  if (type === SENSOR) bits.choice(1, [0, 2], [3, 4], [19, 8]);
  if (type === ALPHA) bits.skip(1);
  return type;
}

function skipPoints(bits: Bits, count: number): void {
  if (bits.enumerated() !== CUSTOM) return;
  for (let i = 0; i < 2 * count; i++) bits.choice([0, 19], [0, 19], [0, 20], [0, 21]);
}

function readTransfer(bits: Bits): number | undefined {
  const isDefault = bits.flag();
  if (isDefault) return;
  const [hasProfile, space] = [bits.flag(), bits.enumerated()];
  if (hasProfile || space === XYB) return;
  skipPoints(bits, 1);
  if (space !== GRAY) skipPoints(bits, 3);
  const isGamma = bits.flag();
  return isGamma ? undefined : bits.enumerated();
}

export function readSamples(bits: Bits): JxlSamples {
  skipDepth(bits);
  // The flags on either side of the channels say only how samples are coded.
  bits.skip(1);
  const channels = Array.from({ length: bits.choice(0, 1, [2, 4], [1, 12]) }, () => readChannelType(bits));
  bits.skip(1);
  return { alpha: channels.includes(ALPHA), cmyk: channels.includes(BLACK), transfer: readTransfer(bits) };
}
