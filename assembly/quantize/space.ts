// The space in which colours are compared: multiplied by alpha, and stretched by how much each channel shows.
// Transparent and opaque colours lie far off along the alpha axis, so that neither is ever taken for anything else.
import { MOST_COLORS } from "../color/color-set";
import { allocate } from "../memory";

const ALPHA_SCALE: f32 = 3;
/** More than the distance from black to white, yet small enough for any squared distance to fit in 24 bits. */
const GAP: f32 = 1400;
/** On the alpha axis, transparent colours lie below the first of these, and opaque ones above the second. */
export const TRANSPARENT_BELOW: f32 = -GAP / 2;
export const OPAQUE_ABOVE: f32 = 255 * ALPHA_SCALE + GAP / 2;

// @inline
function channelsOf(color: u32): v128 {
  return f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(color))));
}

// @inline
function toWords(channels: v128): v128 {
  const whole = i32x4.trunc_sat_f32x4_s(f32x4.nearest(channels));
  return i16x8.narrow_i32x4_s(whole, whole);
}

// @inline
function toColor(channels: v128): u32 {
  const words = toWords(channels);
  return i32x4.extract_lane(i8x16.narrow_i16x8_u(words, words), 0);
}

// @inline
function scales(): v128 {
  return f32x4(3, 4, 2, ALPHA_SCALE);
}

export function premultiply(color: u32): u32 {
  const share = <f32>(color >> 24) / 255;
  return toColor(f32x4.mul(channelsOf(color), f32x4(share, share, share, 1)));
}

// @inline
export function positionOf(premultiplied: u32): v128 {
  const alpha = premultiplied >> 24;
  const offset: f32 = alpha == 255 ? GAP : alpha == 0 ? -GAP : 0;
  return f32x4.add(f32x4.mul(channelsOf(premultiplied), scales()), f32x4(0, 0, 0, offset));
}

/** The colour at a position, not multiplied by alpha. */
// @inline
export function colorAt(position: v128): u32 {
  const channels = f32x4.div(position, scales());
  const alpha = min<f32>(nearest(f32x4.extract_lane(channels, 3)), 255);
  return alpha < 1 ? 0 : toColor(f32x4.replace_lane(f32x4.mul(channels, f32x4.splat(255 / alpha)), 3, alpha));
}

/** A palette's positions, laid out for searching: for each four, their reds and greens, then their blues and alphas. */
export function createPositions(): usize {
  return allocate(MOST_COLORS * 8);
}

/** Set them in order: each also fills the rest of its four, where it loses any tie. */
// @inline
export function setPosition(positions: usize, index: u32, position: v128): void {
  const words = toWords(position);
  for (let lane = index & 3; lane < 4; lane++) {
    const at = positions + (index >> 2) * 32 + lane * 4;
    v128.store32_lane(at, words, 0);
    v128.store32_lane(at + 16, words, 1);
  }
}

// @inline
export function nearestIndex(positions: usize, count: u32, position: v128): u32 {
  const words = toWords(position);
  const redGreen = i32x4.shuffle(words, words, 0, 0, 0, 0);
  const blueAlpha = i32x4.shuffle(words, words, 1, 1, 1, 1);
  const four = i32x4.splat(4);
  let indices = i32x4(0, 1, 2, 3);
  // A squared distance above an index.
  let least = i32x4.splat(-1);
  for (const end = positions + ((count + 3) >> 2) * 32; positions < end; positions += 32) {
    const first = i16x8.sub(v128.load(positions), redGreen);
    const second = i16x8.sub(v128.load(positions, 16), blueAlpha);
    const distances = i32x4.add(i32x4.dot_i16x8_s(first, first), i32x4.dot_i16x8_s(second, second));
    least = i32x4.min_u(least, v128.or(i32x4.shl(distances, 8), indices));
    indices = i32x4.add(indices, four);
  }
  least = i32x4.min_u(least, i32x4.shuffle(least, least, 2, 3, 0, 1));
  return min<u32>(i32x4.extract_lane(least, 0), i32x4.extract_lane(least, 1)) & 255;
}
