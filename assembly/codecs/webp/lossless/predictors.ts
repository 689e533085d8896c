// The transforms' arithmetic (RFC 9649, 3.5), on four pixels at once.

export const BLACK_MODE = 0;
export const LEFT_MODE = 1;
export const TOP_MODE = 2;

// @inline
function average(a: v128, b: v128): v128 {
  return v128.not(i8x16.avgr_u(v128.not(a), v128.not(b)));
}

// @inline
function distance(a: v128, b: v128): v128 {
  const channels = v128.or(i8x16.sub_sat_u(a, b), i8x16.sub_sat_u(b, a));
  return i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_u(channels));
}

/** `base + rise - fall`, clamped, where in each channel one of the two is zero. */
// @inline
function step(base: v128, rise: v128, fall: v128): v128 {
  return i8x16.sub_sat_u(i8x16.add_sat_u(base, rise), fall);
}

/** What a mode predicts from the pixels on the left, and those at and around `above`. Pass a constant mode. */
// @inline
export function predict(mode: u32, left: v128, above: usize): v128 {
  const top = v128.load(above);
  const topLeft = v128.load(above - 4);
  const topRight = v128.load(above, 4);
  if (mode == 1) return left;
  if (mode == 2) return top;
  if (mode == 3) return topRight;
  if (mode == 4) return topLeft;
  if (mode == 5) return average(average(left, topRight), top);
  if (mode == 6) return average(left, topLeft);
  if (mode == 7) return average(left, top);
  if (mode == 8) return average(topLeft, top);
  if (mode == 9) return average(top, topRight);
  if (mode == 10) return average(average(left, topLeft), average(top, topRight));
  if (mode == 11) return v128.bitselect(left, top, i32x4.lt_s(distance(top, topLeft), distance(left, topLeft)));
  if (mode == 12) return step(left, i8x16.sub_sat_u(top, topLeft), i8x16.sub_sat_u(topLeft, top));
  if (mode == 13) {
    const middle = average(left, top);
    return step(
      middle,
      i8x16.shr_u(i8x16.sub_sat_u(middle, topLeft), 1),
      i8x16.shr_u(i8x16.sub_sat_u(topLeft, middle), 1),
    );
  }
  return i32x4.splat(0xff000000);
}

/** Each pixel's green, in the places of its red and blue. */
// @inline
export function greenAsRedAndBlue(pixels: v128): v128 {
  return i8x16.swizzle(pixels, i8x16(1, -1, 1, -1, 5, -1, 5, -1, 9, -1, 9, -1, 13, -1, 13, -1));
}

/** A colour transform's element holds green-to-red in its blue, green-to-blue in its green, red-to-blue in its red. */
// @inline
export function greenFactors(element: u32): v128 {
  return i32x4.splat(((<i32>(<i8>element)) << 16) | (<i32>(<i8>(element >> 8)) & 0xffff));
}

// @inline
export function redFactors(element: u32): v128 {
  return i32x4.splat(<i32>(<i8>(element >> 16)) & 0xffff);
}

/** Signed 16-bit lanes times factors in 32nds, as bytes in the places of blue and red. */
// @inline
function scaled(lanes: v128, factors: v128): v128 {
  return v128.and(i16x8.shr_u(i16x8.mul(lanes, factors), 5), i16x8.splat(0xff));
}

// @inline
export function shareOfGreen(pixels: v128, factors: v128): v128 {
  const greens = i8x16.shuffle(pixels, pixels, 0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13);
  return scaled(i16x8.shr_s(greens, 8), factors);
}

// @inline
export function shareOfRed(pixels: v128, factors: v128): v128 {
  return scaled(i32x4.shr_s(i32x4.shl(pixels, 8), 24), factors);
}
