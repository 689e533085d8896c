// One block on trial: its coefficients, the levels chosen for them, and what those cost.
import { sumAcross } from "../lanes";
import { LUMA_AC, ZIGZAG } from "../syntax";
import { Quantizer } from "./quantizer";

/** Errors are in steps, with this many fractional bits. */
const STEP_BITS: i16 = 13;
const ONE_STEP: i16 = 1 << STEP_BITS;
/** The most steps of error that fit in 16 bits. */
const MAX_STEPS: i16 = 3;

/** Each pair of vectors has a lane for each coefficient. */
@unmanaged
export class Block {
  coefficients: v128;
  lowerCoefficients: v128;
  /** Without signs: the nearest levels at first, and then those chosen. */
  levels: v128;
  lowerLevels: v128;
  /** The distortion that the nearest level saves over zero, and that the level below it saves. */
  savings: v128;
  lowerSavings: v128;
  savingsBelow: v128;
  lowerSavingsBelow: v128;
  /** For the trellis: the symbols of those two levels, in coding order. */
  symbols: v128;
  symbolsBelow: v128;
  hasLevels: bool;
}

// @inline
function distortions(errors: v128, weights: v128): v128 {
  return i16x8.q15mulr_sat_s(i16x8.q15mulr_sat_s(errors, errors), weights);
}

/** Rounds the coefficients at `half`, 0 or 16 bytes into each pair, and returns their distortions if all were zero. */
// @inline
function roundHalf(block: Block, quantizer: Quantizer, half: u32): v128 {
  const lanes = changetype<usize>(block) + half;
  const factors = changetype<usize>(quantizer) + half;
  const reciprocals = v128.load(factors, offsetof<Quantizer>("reciprocals"));
  const weights = v128.load(factors, offsetof<Quantizer>("weights"));
  const sizes = i16x8.abs(v128.load(lanes, offsetof<Block>("coefficients")));
  const nearest = i16x8.avgr_u(i16x8.shr_u(i16x8.q15mulr_sat_s(sizes, reciprocals), 2), i16x8.splat(0));
  const rest = i16x8.sub(sizes, i16x8.mul(nearest, v128.load(factors, offsetof<Quantizer>("units"))));
  const errors = i16x8.shl(i16x8.q15mulr_sat_s(i16x8.shl(rest, 5), reciprocals), STEP_BITS - 8);

  // A level too large for its error to be measured is never given up.
  const isLarge = i16x8.shr_u(i16x8.gt_s(nearest, i16x8.splat(MAX_STEPS)), 1);
  const ifZero = v128.or(distortions(i16x8.add(errors, i16x8.shl(nearest, STEP_BITS)), weights), isLarge);
  const ifBelow = distortions(i16x8.add(errors, i16x8.splat(ONE_STEP)), weights);
  v128.store(lanes, nearest, offsetof<Block>("levels"));
  v128.store(lanes, i16x8.sub(ifZero, distortions(errors, weights)), offsetof<Block>("savings"));
  v128.store(lanes, i16x8.sub(ifZero, ifBelow), offsetof<Block>("savingsBelow"));
  return ifZero;
}

/** Finds the nearest levels and their savings. Returns the distortion that those are savings from. */
// @inline
export function roundLevels(block: Block, quantizer: Quantizer): i32 {
  return sumOfLanes(roundHalf(block, quantizer, 0), roundHalf(block, quantizer, 16));
}

// @inline
export function sumOfLanes(upper: v128, lower: v128): i32 {
  const pairs = i32x4.add(i32x4.extadd_pairwise_i16x8_s(upper), i32x4.extadd_pairwise_i16x8_s(lower));
  return i32x4.extract_lane(sumAcross(pairs), 0);
}

/** A byte for each of two vectors' 16-bit lanes, in coding order from position `first`. */
// @inline
export function inCodingOrder(upper: v128, lower: v128, first: u32): v128 {
  return i8x16.swizzle(i8x16.narrow_i16x8_s(upper, lower), v128.load(ZIGZAG + first));
}

/** How many bytes there are up to the last that is over `bar`. */
// @inline
export function lengthOver(bytes: v128, bar: i8): u32 {
  return 32 - clz(i8x16.bitmask(i8x16.gt_s(bytes, i8x16.splat(bar))));
}

// @inline
export function firstPosition(type: u32): u32 {
  return <u32>(type == LUMA_AC);
}
