// The first pass: a weighted sum of 8-bit rows gives one 16-bit row. Rows are taken in pairs, zipped so that one
// `dot` applies two weights.
import { zipHigh8, zipHigh16, zipLow8, zipLow16 } from "../lanes";
import { FRACTION_BITS } from "./constants";

// @inline
function addWeighted(sum: v128, pairs: v128, weights: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(pairs, weights));
}

// @inline
function narrow(low: v128, high: v128, shift: i32): v128 {
  return i16x8.narrow_i32x4_s(i32x4.shr_s(low, shift), i32x4.shr_s(high, shift));
}

/** Sums the bytes from `first` up to `end`. `rows` lists a pointer for each of the `taps`, which are even in number. A weight of 1 is `1 << bits`. */
export function sumRows(
  to: usize,
  rows: usize,
  weights: usize,
  taps: usize,
  first: usize,
  end: usize,
  bits: i32,
  bias: i32,
): void {
  const shift = bits - FRACTION_BITS;
  const start = i32x4.splat(bias + ((1 << shift) >> 1));
  const white = i16x8.splat(<i16>((<i32>255) << FRACTION_BITS));
  const zero = i32x4.splat(0);
  for (let x = first; x < end; x += 16) {
    let sum0 = start;
    let sum1 = start;
    let sum2 = start;
    let sum3 = start;
    let tap: usize = 0;
    do {
      const upper = v128.load(load<usize>(rows + (tap << 2)) + x);
      const lower = v128.load(load<usize>(rows + (tap << 2), 4) + x);
      const pair = v128.load32_splat(weights + (tap << 1));
      const left = zipLow8(upper, lower);
      const right = zipHigh8(upper, lower);
      sum0 = addWeighted(sum0, zipLow8(left, zero), pair);
      sum1 = addWeighted(sum1, zipHigh8(left, zero), pair);
      sum2 = addWeighted(sum2, zipLow8(right, zero), pair);
      sum3 = addWeighted(sum3, zipHigh8(right, zero), pair);
      tap += 2;
    } while (tap < taps);
    // Overshoot is cut off between the passes, as in libvips, so that hard edges come out as they do in sharp.
    v128.store(to + (x << 1), i16x8.min_s(i16x8.max_s(narrow(sum0, sum1, shift), zero), white));
    v128.store(to + (x << 1), i16x8.min_s(i16x8.max_s(narrow(sum2, sum3, shift), zero), white), 16);
  }
}

/** Two pixels as (r * a, g * a, b * a, 255 * a) / 2. */
// @inline
function loadPremultiplied(from: usize): v128 {
  const pixels = v128.load8x8_u(from);
  const alphas = i16x8.shuffle(pixels, pixels, 3, 3, 3, 3, 7, 7, 7, 7);
  return i16x8.shr_u(i16x8.mul(v128.or(pixels, i16x8(0, 0, 0, 255, 0, 0, 0, 255)), alphas), 1);
}

/** Like `sumRows` for RGBA, with colour weighted by alpha. Opaque white comes out as 255 * 255 / 4. */
export function sumTranslucentRows(
  to: usize,
  rows: usize,
  weights: usize,
  taps: usize,
  first: usize,
  end: usize,
  bits: i32,
): void {
  const half = i32x4.splat(1 << bits);
  for (let x = first; x < end; x += 8) {
    let left = half;
    let right = half;
    for (let tap: usize = 0; tap < taps; tap += 2) {
      const upper = loadPremultiplied(load<usize>(rows + (tap << 2)) + x);
      const lower = loadPremultiplied(load<usize>(rows + (tap << 2), 4) + x);
      const pair = v128.load32_splat(weights + (tap << 1));
      left = addWeighted(left, zipLow16(upper, lower), pair);
      right = addWeighted(right, zipHigh16(upper, lower), pair);
    }
    v128.store(to + (x << 1), narrow(left, right, bits + 1));
  }
}
