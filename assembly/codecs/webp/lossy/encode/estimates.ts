// Cheap measures that stand in for coding a block.
import { zipHigh32, zipHigh64, zipLow32, zipLow64 } from "../../../../lanes";
import { distance, sumAcross, sumFours } from "../lanes";
import { BLOCK } from "../tile";

/** Four lanes that add up to the sum of the residual's magnitudes. */
// @inline
export function miss(source: v128, prediction: v128): v128 {
  return sumFours(distance(source, prediction));
}

/** The sum of each vector's lanes. */
// @inline
export function sumEach(a: v128, b: v128, c: v128, d: v128): v128 {
  const left = i32x4.add(zipLow32(a, b), zipHigh32(a, b));
  const right = i32x4.add(zipLow32(c, d), zipHigh32(c, d));
  return i32x4.add(zipLow64(left, right), zipHigh64(left, right));
}

/** The same over an even number of blocks, up to 16. */
export function totalMiss(source: usize, prediction: usize, blocks: u32): i32 {
  let total = i16x8.splat(0);
  for (const end = source + blocks * BLOCK; source < end; source += 2 * BLOCK, prediction += 2 * BLOCK) {
    const first = i16x8.extadd_pairwise_i8x16_u(distance(v128.load(source), v128.load(prediction)));
    const second = i16x8.extadd_pairwise_i8x16_u(distance(v128.load(source, BLOCK), v128.load(prediction, BLOCK)));
    total = i16x8.add(total, i16x8.add(first, second));
  }
  return i32x4.extract_lane(sumAcross(i32x4.extadd_pairwise_i16x8_s(total)), 0);
}

// An estimate is a mode's miss plus the price of its rate, with the mode in the low four bits.
const MODE_BITS = 4;
const MODES = memory.data<i32>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, i32.MAX_VALUE, i32.MAX_VALUE], 16);

/** Estimates for the four modes from `first`. `price` is the miss that a unit of rate is worth, in 256ths. */
// @inline
export function estimate(misses: v128, rates: usize, price: i32, first: u32): v128 {
  const prices = i32x4.shr_u(i32x4.mul(v128.load16x4_u(rates + 2 * first), i32x4.splat(price)), 8);
  return v128.or(i32x4.shl(i32x4.add(misses, prices), MODE_BITS), v128.load(MODES + 4 * first));
}

/** The estimate that some rate comes to. */
// @inline
export function estimateFor(rate: f32, price: i32): f32 {
  return (rate * <f32>price) / <f32>(256 >> MODE_BITS);
}

// @inline
export function modeOf(estimate: i32): u32 {
  return estimate & ((1 << MODE_BITS) - 1);
}

// @inline
export function least(estimates: v128): i32 {
  const pairs = i32x4.min_s(estimates, v128.shuffle<u32>(estimates, estimates, 2, 3, 0, 1));
  return i32x4.extract_lane(i32x4.min_s(pairs, v128.shuffle<u32>(pairs, pairs, 1, 0, 3, 2)), 0);
}

// @inline
export function without(estimates: v128, estimate: i32): v128 {
  return v128.or(estimates, i32x4.shr_u(i32x4.eq(estimates, i32x4.splat(estimate)), 1));
}
