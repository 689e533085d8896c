// The 4 x 4 transforms (RFC 6386, section 14). A block of coefficients is 16 signed 16-bit numbers, row by row.
import { zipHigh16, zipHigh32, zipHigh64, zipLow16, zipLow32, zipLow64 } from "../../../lanes";

export const COEFFICIENTS: u32 = 32;

/** x * sqrt(2) * cos(pi / 8), rounded down as the specification does. Only the low half of each lane is read. */
// @inline
function timesCosine(x: v128): v128 {
  return i32x4.add(x, i32x4.shr_s(i32x4.dot_i16x8_s(x, i32x4.splat(20091)), 16));
}

/** x * sqrt(2) * sin(pi / 8). */
// @inline
function timesSine(x: v128): v128 {
  return i32x4.shr_s(i32x4.dot_i16x8_s(x, i32x4.splat(35468 / 2)), 15);
}

/** A predicted block plus the inverse DCT of coefficients, given as their upper two rows and their lower two. */
// @inline
export function addResidual(prediction: v128, upper: v128, lower: v128): v128 {
  // Down the columns, with a row in each vector.
  let x0 = i32x4.extend_low_i16x8_s(upper);
  let x1 = i32x4.extend_high_i16x8_s(upper);
  let x2 = i32x4.extend_low_i16x8_s(lower);
  let x3 = i32x4.extend_high_i16x8_s(lower);
  let sum = i32x4.add(x0, x2);
  let difference = i32x4.sub(x0, x2);
  let outer = i32x4.add(timesCosine(x1), timesSine(x3));
  let inner = i32x4.sub(timesSine(x1), timesCosine(x3));
  const row0 = i32x4.add(sum, outer);
  const row1 = i32x4.add(difference, inner);
  const row2 = i32x4.sub(difference, inner);
  const row3 = i32x4.sub(sum, outer);

  // Along the rows, with a column in each vector.
  x0 = i32x4.add(zipLow64(zipLow32(row0, row1), zipLow32(row2, row3)), i32x4.splat(4));
  x1 = zipHigh64(zipLow32(row0, row1), zipLow32(row2, row3));
  x2 = zipLow64(zipHigh32(row0, row1), zipHigh32(row2, row3));
  x3 = zipHigh64(zipHigh32(row0, row1), zipHigh32(row2, row3));
  sum = i32x4.add(x0, x2);
  difference = i32x4.sub(x0, x2);
  outer = i32x4.add(timesCosine(x1), timesSine(x3));
  inner = i32x4.sub(timesSine(x1), timesCosine(x3));
  const even = i16x8.shr_s(i16x8.narrow_i32x4_s(i32x4.add(sum, outer), i32x4.sub(difference, inner)), 3);
  const odd = i16x8.shr_s(i16x8.narrow_i32x4_s(i32x4.add(difference, inner), i32x4.sub(sum, outer)), 3);

  const left = zipLow16(even, odd);
  const right = zipHigh16(even, odd);
  return addRows(prediction, zipLow32(left, right), zipHigh32(left, right));
}

/** The same, when all but the DC are zero. */
// @inline
export function addFlatResidual(prediction: v128, dc: i32): v128 {
  const residual = i16x8.splat(<i16>((dc + 4) >> 3));
  return addRows(prediction, residual, residual);
}

// @inline
function addRows(prediction: v128, upper: v128, lower: v128): v128 {
  return i8x16.narrow_i16x8_u(
    i16x8.add(i16x8.extend_low_i8x16_u(prediction), upper),
    i16x8.add(i16x8.extend_high_i8x16_u(prediction), lower),
  );
}

/** The Walsh-Hadamard transform, which is its own inverse but for scale: each becomes (result + bias) >> shift. */
export function walshHadamard(block: usize, bias: i32, shift: i32): void {
  const upper = v128.load(block);
  const lower = v128.load(block, 16);
  let x0 = i32x4.extend_low_i16x8_s(upper);
  let x1 = i32x4.extend_high_i16x8_s(upper);
  let x2 = i32x4.extend_low_i16x8_s(lower);
  let x3 = i32x4.extend_high_i16x8_s(lower);
  for (let pass = 0; pass < 2; pass++) {
    const row0 = i32x4.add(i32x4.add(x0, x3), i32x4.add(x1, x2));
    const row1 = i32x4.add(i32x4.sub(x0, x3), i32x4.sub(x1, x2));
    const row2 = i32x4.sub(i32x4.add(x0, x3), i32x4.add(x1, x2));
    const row3 = i32x4.sub(i32x4.sub(x0, x3), i32x4.sub(x1, x2));
    x0 = zipLow64(zipLow32(row0, row1), zipLow32(row2, row3));
    x1 = zipHigh64(zipLow32(row0, row1), zipLow32(row2, row3));
    x2 = zipLow64(zipHigh32(row0, row1), zipHigh32(row2, row3));
    x3 = zipHigh64(zipHigh32(row0, row1), zipHigh32(row2, row3));
  }
  v128.store(block, narrow(x0, x1, bias, shift));
  v128.store(block, narrow(x2, x3, bias, shift), 16);
}

/** Two vectors of 32-bit lanes as one of 16-bit lanes, each (lane + bias) >> shift. */
// @inline
function narrow(low: v128, high: v128, bias: i32, shift: i32): v128 {
  const biases = i32x4.splat(bias);
  return i16x8.narrow_i32x4_s(i32x4.shr_s(i32x4.add(low, biases), shift), i32x4.shr_s(i32x4.add(high, biases), shift));
}

/** The forward DCT keeps this many bits more than the inverse one is given. */
export const FRACTION_BITS = 2;

// Pairs of the orthonormal DCT's factors, in 12 fractional bits, for frequencies 0 to 3.
// biome-ignore format: a vector for each frequency
const FACTORS = memory.data<i16>([
  2048, 2048, 2048, 2048, 2048, 2048, 2048, 2048,
  2676, 1108, 2676, 1108, 2676, 1108, 2676, 1108,
  2048, -2048, 2048, -2048, 2048, -2048, 2048, -2048,
  1108, -2676, 1108, -2676, 1108, -2676, 1108, -2676,
], 16);

/** Two frequencies, the even one first, of each of a block's rows. That is half of the block, transposed. */
// @inline
function transformRows(upper: v128, lower: v128, even: u32, shift: i32): v128 {
  const left = v128.shuffle<u32>(upper, lower, 0, 2, 4, 6);
  const right = v128.shuffle<u32>(upper, lower, 1, 3, 5, 7);
  const mirrored = v128.shuffle<u16>(right, right, 1, 0, 3, 2, 5, 4, 7, 6);
  const sums = i32x4.dot_i16x8_s(i16x8.add(left, mirrored), v128.load(FACTORS + even * 16));
  const differences = i32x4.dot_i16x8_s(i16x8.sub(left, mirrored), v128.load(FACTORS + even * 16 + 16));
  return narrow(sums, differences, 1 << (shift - 1), shift);
}

/** Stores the DCT of what a prediction misses. */
// @inline
export function transformResidual(source: v128, prediction: v128, to: usize): void {
  const upper = i16x8.sub(i16x8.extend_low_i8x16_u(source), i16x8.extend_low_i8x16_u(prediction));
  const lower = i16x8.sub(i16x8.extend_high_i8x16_u(source), i16x8.extend_high_i8x16_u(prediction));
  // VP8's coefficients are twice the orthonormal ones.
  const left = transformRows(upper, lower, 0, 11 - FRACTION_BITS);
  const right = transformRows(upper, lower, 2, 11 - FRACTION_BITS);
  v128.store(to, transformRows(left, right, 0, 12));
  v128.store(to, transformRows(left, right, 2, 12), 16);
}
