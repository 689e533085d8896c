// Texture hides errors, so each macroblock is graded by how flat its luma is.
import { zipHigh64 } from "../../../../lanes";
import { sumFours } from "../lanes";
import { BLOCK } from "../tile";
import { sumEach } from "./estimates";
import { HIDING_VARIANCE, LEAST_EXPOSURE } from "./tuning";

/** The grade of a macroblock with no detail at all, such as a plain or transparent background. */
export const BLANK = 0;
export const GRADES = 32;
export const GRADES_PER_OCTAVE: f32 = 4;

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
function exposure(tile: usize): f32 {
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

/** `BLANK`, or from 1 for a smooth macroblock, and more by `GRADES_PER_OCTAVE` each time that exposure halves. */
export function gradeOf(tile: usize): u32 {
  const shown = exposure(tile);
  if (shown == 1) return BLANK;
  const octaves = Mathf.log2((LEAST_EXPOSURE + 1) / (LEAST_EXPOSURE + shown));
  return min<u32>(1 + <u32>nearest(octaves * GRADES_PER_OCTAVE), GRADES - 1);
}
