// Cheap measures that stand in for coding a block.
import { zipHigh32, zipHigh64, zipLow32, zipLow64 } from "../../../../lanes";
import { sumAcross, sumFours } from "../lanes";
import { BLOCK } from "../tile";
import { HIDING_VARIANCE } from "./tuning";

/** Four lanes that add up to half the sum of the magnitudes of the residual's Hadamard transform. */
// @inline
export function roughness(source: v128, prediction: v128): v128 {
  const upper = i16x8.sub(i16x8.extend_low_i8x16_u(source), i16x8.extend_low_i8x16_u(prediction));
  const lower = i16x8.sub(i16x8.extend_high_i8x16_u(source), i16x8.extend_high_i8x16_u(prediction));
  let a = i16x8.add(upper, lower);
  let b = i16x8.sub(upper, lower);
  let sum = i16x8.add(zipLow32(a, b), zipHigh32(a, b));
  const difference = i16x8.sub(zipLow32(a, b), zipHigh32(a, b));
  a = i16x8.abs(i16x8.add(zipLow64(sum, difference), zipHigh64(sum, difference)));
  b = i16x8.abs(i16x8.sub(zipLow64(sum, difference), zipHigh64(sum, difference)));
  // The last butterfly is not needed, since |x + y| + |x - y| is twice the larger of |x| and |y|.
  sum = i16x8.add(i16x8.max_s(a, i32x4.shl(a, 16)), i16x8.max_s(b, i32x4.shl(b, 16)));
  return i32x4.shr_u(sum, 16);
}

/** The sum of each vector's lanes. */
// @inline
export function sumEach(a: v128, b: v128, c: v128, d: v128): v128 {
  const left = i32x4.add(zipLow32(a, b), zipHigh32(a, b));
  const right = i32x4.add(zipLow32(c, d), zipHigh32(c, d));
  return i32x4.add(zipLow64(left, right), zipHigh64(left, right));
}

export function totalRoughness(source: usize, prediction: usize, blocks: u32): i32 {
  let total = i32x4.splat(0);
  for (let at: u32 = 0; at < blocks * BLOCK; at += BLOCK) {
    total = i32x4.add(total, roughness(v128.load(source + at), v128.load(prediction + at)));
  }
  return i32x4.extract_lane(sumAcross(total), 0);
}

/** Four lanes that add up to the sum of the squares of 8 x 8 luma samples. */
// @inline
function squares(quarter: usize): v128 {
  let total = i32x4.splat(0);
  for (let half = 0; half < 4; half++) {
    const upper = v128.load8x8_u(quarter + half * 8);
    const lower = v128.load8x8_u(quarter + half * 8, 4 * BLOCK);
    total = i32x4.add(total, i32x4.add(i32x4.dot_i16x8_s(upper, upper), i32x4.dot_i16x8_s(lower, lower)));
  }
  return total;
}

/** The same for the samples themselves. */
// @inline
function sums(quarter: usize): v128 {
  const upper = i32x4.add(sumFours(v128.load(quarter)), sumFours(v128.load(quarter, BLOCK)));
  return i32x4.add(upper, i32x4.add(sumFours(v128.load(quarter, 4 * BLOCK)), sumFours(v128.load(quarter, 5 * BLOCK))));
}

/** How much an error in a macroblock's luma would show: 1 where it is flat, and towards 0 where texture hides it. */
export function exposure(tile: usize): f32 {
  const right = tile + 2 * BLOCK;
  const below = tile + 8 * BLOCK;
  const last = tile + 10 * BLOCK;
  const sum = sumEach(sums(tile), sums(right), sums(below), sums(last));
  const squared = sumEach(squares(tile), squares(right), squares(below), squares(last));
  // 64 * 64 times each quarter's variance.
  const spread = f32x4.convert_i32x4_s(i32x4.sub(i32x4.shl(squared, 6), i32x4.mul(sum, sum)));
  const hiding = f32x4.splat(HIDING_VARIANCE * 64 * 64);
  const shown = f32x4.div(hiding, f32x4.add(spread, hiding));
  const pairs = f32x4.add(shown, zipHigh64(shown, shown));
  return (f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1)) / 4;
}
