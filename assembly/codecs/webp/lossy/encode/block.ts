// One block on trial: its coefficients, the levels chosen for them, and what those cost.
import { sumAcross } from "../lanes";
import { LUMA_AC, ZIGZAG } from "../syntax";
import { Quantizer } from "./quantizer";

/** Past this level, savings do not fit in 16 bits. Such a level is never given up. */
const MAX_MEASURED: i16 = 3;

/** Each pair of vectors has a lane for each coefficient. */
@unmanaged
export class Block {
  coefficients: v128;
  lowerCoefficients: v128;
  /** Without signs: the nearest levels at first, and then those chosen. */
  levels: v128;
  lowerLevels: v128;
  /** The distortion that the nearest level saves over zero, and over the level below it. */
  savings: v128;
  lowerSavings: v128;
  margins: v128;
  lowerMargins: v128;
  /** For the trellis, in coding order: the symbols of those two levels, and the contexts that they lead to. */
  symbols: v128;
  symbolsBelow: v128;
  contexts: v128;
  contextsBelow: v128;
  hasLevels: bool;
}

/**
 * Rounds the coefficients at `half`, 0 or 16 bytes into each pair. Returns lanes that add up to their distortion if
 * all were zero. In steps, n levels below the nearest, that is weight * (error + n)^2.
 */
// @inline
function roundHalf(block: Block, quantizer: Quantizer, half: u32): v128 {
  const lanes = changetype<usize>(block);
  const factors = changetype<usize>(quantizer);
  const weights = v128.load(factors + half, offsetof<Quantizer>("weights"));
  const sizes = i16x8.abs(v128.load(lanes + half, offsetof<Block>("coefficients")));
  const eighths = i16x8.q15mulr_sat_s(sizes, v128.load(factors + half, offsetof<Quantizer>("reciprocals")));
  const nearest = i16x8.avgr_u(i16x8.shr_u(eighths, 2), i16x8.splat(0));
  const rest = i16x8.sub(sizes, i16x8.mul(nearest, v128.load(factors + half, offsetof<Quantizer>("units"))));
  const errors = i16x8.mul(rest, v128.load(factors + half, offsetof<Quantizer>("fractions")));
  const slopes = i16x8.q15mulr_sat_s(errors, i16x8.add(weights, weights));

  const isLarge = i16x8.shr_u(i16x8.gt_s(nearest, i16x8.splat(MAX_MEASURED)), 1);
  const savings = i16x8.max_s(i16x8.mul(nearest, i16x8.add(slopes, i16x8.mul(nearest, weights))), isLarge);
  v128.store(lanes + half, nearest, offsetof<Block>("levels"));
  v128.store(lanes + half, savings, offsetof<Block>("savings"));
  v128.store(lanes + half, i16x8.add(slopes, weights), offsetof<Block>("margins"));
  return i32x4.add(i32x4.shr_u(i32x4.dot_i16x8_s(errors, slopes), 16), i32x4.extadd_pairwise_i16x8_s(savings));
}

/** Finds the nearest levels and their savings. Returns the distortion that those are savings from. */
// @inline
export function roundLevels(block: Block, quantizer: Quantizer): i32 {
  return i32x4.extract_lane(sumAcross(i32x4.add(roundHalf(block, quantizer, 0), roundHalf(block, quantizer, 16))), 0);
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
