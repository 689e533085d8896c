// The smallest exact format for a picture of few colours.
import { type Format, GRAY, INDEXED } from "./format.ts";

const DEPTHS = [1, 2, 4, 8];

/** The colour that each byte of a picture stands for, as a little-endian RGBA pixel. */
export type Colors = ReadonlyMap<number, number>;

const channelsOf = (color: number) => [color & 255, (color >> 8) & 255, (color >> 16) & 255];
const alphaOf = (color: number) => color >>> 24;
const isOpaqueGray = (color: number) => color >>> 0 === 0xff000000 + (color & 255) * 0x010101;

/** Translucent colours first, so that tRNS is short, and then by lightness. */
function rank(color: number): number {
  const [red, green, blue] = channelsOf(color);
  return alphaOf(color) * 4096 + 2 * red + 5 * green + blue;
}

/** Gives the format, and the sample for each byte. */
export function narrowFormat(colors: Colors, mayBeGray: boolean): { format: Format; samples: Uint8Array } {
  const samples = new Uint8Array(256);
  const sorted = [...colors].sort(([, a], [, b]) => rank(a) - rank(b));
  const depth = DEPTHS.find((bits) => colors.size <= 2 ** bits) ?? 8;
  const step = 255 / (2 ** depth - 1);

  if (mayBeGray && sorted.every(([, color]) => isOpaqueGray(color) && (color & 255) % step === 0)) {
    for (const [byte, color] of sorted) samples[byte] = (color & 255) / step;
    return { format: { colorType: GRAY, depth }, samples };
  }
  for (const [index, [byte]] of sorted.entries()) samples[byte] = index;
  const palette = Uint8Array.from(sorted.flatMap(([, color]) => channelsOf(color)));
  const alphas = sorted.map(([, color]) => alphaOf(color)).filter((alpha) => alpha < 255);
  const transparency = alphas.length ? Uint8Array.from(alphas) : undefined;
  return { format: { colorType: INDEXED, depth, palette, transparency }, samples };
}
