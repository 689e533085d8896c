// The second pass: from the 16-bit row that the first pass left, to one row of the output.
import { zipHigh32, zipHigh64, zipLow16, zipLow32, zipLow64 } from "../lanes";
import { Axis } from "./axis";
import { FRACTION_BITS, WEIGHT_BITS } from "./constants";

const SHIFT = WEIGHT_BITS + FRACTION_BITS;
const HALF_LEVEL = <i16>((<i32>1) << (FRACTION_BITS - 1));
/** What an alpha of 1 comes to, after both passes with colour weighted by alpha. */
const ALPHA_UNIT: f32 = (255.0 / 4) * <f32>(1 << WEIGHT_BITS);

// @inline
function dotAt(samples: usize, weights: usize): v128 {
  return i32x4.dot_i16x8_s(v128.load(samples), v128.load(weights));
}

/** The sum of each vector's lanes: (a, b, c, d). */
// @inline
function sumEach(a: v128, b: v128, c: v128, d: v128): v128 {
  const ab = i32x4.add(zipLow32(a, b), zipHigh32(a, b));
  const cd = i32x4.add(zipLow32(c, d), zipHigh32(c, d));
  return i32x4.add(zipLow64(ab, cd), zipHigh64(ab, cd));
}

// @inline
function storeFourBytes(to: usize, values: v128): void {
  const words = i16x8.narrow_i32x4_s(values, values);
  v128.store32_lane(to, i8x16.narrow_i16x8_u(words, words), 0);
}

// @inline
function descale(sums: v128, half: v128): v128 {
  return i32x4.shr_s(i32x4.add(sums, half), SHIFT);
}

/** One channel, with taps in eights. */
export function resizeSamples(to: usize, row: usize, axis: Axis): void {
  const weightBytes = (<usize>axis.taps) << 1;
  const half = i32x4.splat(1 << (SHIFT - 1));
  const end = to + axis.length;
  let starts = axis.starts;
  let weights = axis.weights;
  for (; to < end; to += 4, starts += 16, weights += 4 * weightBytes) {
    const from0 = row + (load<usize>(starts) << 1);
    const from1 = row + (load<usize>(starts, 4) << 1);
    const from2 = row + (load<usize>(starts, 8) << 1);
    const from3 = row + (load<usize>(starts, 12) << 1);
    let sum0 = dotAt(from0, weights);
    let sum1 = dotAt(from1, weights + weightBytes);
    let sum2 = dotAt(from2, weights + 2 * weightBytes);
    let sum3 = dotAt(from3, weights + 3 * weightBytes);
    for (let offset: usize = 16; offset < weightBytes; offset += 16) {
      sum0 = i32x4.add(sum0, dotAt(from0 + offset, weights + offset));
      sum1 = i32x4.add(sum1, dotAt(from1 + offset, weights + offset + weightBytes));
      sum2 = i32x4.add(sum2, dotAt(from2 + offset, weights + offset + 2 * weightBytes));
      sum3 = i32x4.add(sum3, dotAt(from3 + offset, weights + offset + 3 * weightBytes));
    }
    storeFourBytes(to, descale(sumEach(sum0, sum1, sum2, sum3), half));
  }
}

/** Two pixels times two weights. Zipping them gives r0 r1 g0 g1 b0 b1 a0 a1, which `dot` takes. */
// @inline
function dotPixels(from: usize, weights: usize): v128 {
  return i32x4.dot_i16x8_s(zipLow16(v128.load(from), v128.load(from, 8)), v128.load32_splat(weights));
}

// @inline
function unpremultiply(sums: v128): v128 {
  const values = f32x4.convert_i32x4_s(sums);
  const alpha = f32x4.pmax(f32x4.shuffle(values, values, 3, 3, 3, 3), f32x4.splat(ALPHA_UNIT / 2));
  const divisors = f32x4.replace_lane(alpha, 3, 255 * ALPHA_UNIT);
  const levels = f32x4.pmin(f32x4.div(f32x4.mul(values, f32x4.splat(255)), divisors), f32x4.splat(255));
  return i32x4.trunc_sat_f32x4_s(f32x4.nearest(levels));
}

// @inline
function toLevels(left: v128, right: v128, half: v128, premultiplied: bool): v128 {
  if (premultiplied) return i16x8.narrow_i32x4_s(unpremultiply(left), unpremultiply(right));
  return i16x8.narrow_i32x4_s(descale(left, half), descale(right, half));
}

/** RGBA, with taps in pairs: the outputs from `first` up to `past`, and as many more as make fours. */
export function resizePixels(to: usize, row: usize, axis: Axis, first: i32, past: i32, premultiplied: bool): void {
  const half = i32x4.splat(1 << (SHIFT - 1));
  const weightBytes = (<usize>axis.taps) << 1;
  const end = to + (past << 2);
  let starts = axis.starts + (first << 2);
  let weights = axis.weightsOf(first);
  for (to += first << 2; to < end; to += 16, starts += 16, weights += 3 * weightBytes) {
    let from0 = row + (load<usize>(starts) << 3);
    let from1 = row + (load<usize>(starts, 4) << 3);
    let from2 = row + (load<usize>(starts, 8) << 3);
    let from3 = row + (load<usize>(starts, 12) << 3);
    let sum0 = i32x4.splat(0);
    let sum1 = sum0;
    let sum2 = sum0;
    let sum3 = sum0;
    const last = weights + weightBytes;
    do {
      sum0 = i32x4.add(sum0, dotPixels(from0, weights));
      sum1 = i32x4.add(sum1, dotPixels(from1, weights + weightBytes));
      sum2 = i32x4.add(sum2, dotPixels(from2, weights + 2 * weightBytes));
      sum3 = i32x4.add(sum3, dotPixels(from3, weights + 3 * weightBytes));
      from0 += 16;
      from1 += 16;
      from2 += 16;
      from3 += 16;
      weights += 4;
    } while (weights < last);
    const left = toLevels(sum0, sum1, half, premultiplied);
    v128.store(to, i8x16.narrow_i16x8_u(left, toLevels(sum2, sum3, half, premultiplied)));
  }
}

/** Exactly twice the samples, each three parts its nearer input and one part its farther: JPEG's chroma. */
export function doubleSamples(to: usize, row: usize, inputs: usize): void {
  store<i16>(row - 2, load<i16>(row));
  store<i16>(row + (inputs << 1), load<i16>(row + (inputs << 1) - 2));
  const half = i16x8.splat(4 * HALF_LEVEL);
  for (let offset: usize = 0; offset < inputs << 1; offset += 16) {
    const middle = v128.load(row + offset);
    const nearer = i16x8.add(i16x8.add(middle, half), i16x8.add(middle, middle));
    const even = i16x8.shr_u(i16x8.add(nearer, v128.load(row + offset - 2)), FRACTION_BITS + 2);
    const odd = i16x8.shr_u(i16x8.add(nearer, v128.load(row + offset, 2)), FRACTION_BITS + 2);
    v128.store(to + offset, v128.or(even, i16x8.shl(odd, 8)));
  }
}

/** As many samples as came in. */
export function narrowSamples(to: usize, row: usize, count: usize): void {
  const half = i16x8.splat(HALF_LEVEL);
  for (let x: usize = 0; x < count; x += 16) {
    const left = i16x8.shr_s(i16x8.add_sat_s(v128.load(row + (x << 1)), half), FRACTION_BITS);
    const right = i16x8.shr_s(i16x8.add_sat_s(v128.load(row + (x << 1), 16), half), FRACTION_BITS);
    v128.store(to + x, i8x16.narrow_i16x8_u(left, right));
  }
}

/** Like `narrowSamples`, for RGBA whose colour is weighted by alpha. */
export function narrowTranslucent(to: usize, row: usize, count: usize): void {
  for (let x: usize = 0; x < count; x += 4) {
    storeFourBytes(to + x, unpremultiply(i32x4.shl(v128.load16x4_s(row + (x << 1)), WEIGHT_BITS)));
  }
}
