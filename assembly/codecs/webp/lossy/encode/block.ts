// One block on trial: its coefficients, the levels chosen for them, their tokens, and what all that costs.
import { zipHigh8, zipLow8 } from "../../../../lanes";
import { sumAcross } from "../lanes";
import { BAND_AT, BANDS, CONTEXTS, LUMA_AC, ZIGZAG } from "../syntax";
import { Quantizer, STEP_SQUARED } from "./quantizer";
import { END, holdLargeLevel, LAST_PLAIN, rateOfToken } from "./tokens";
import { BITS_SAVED_FROM_MORE, BITS_SAVED_FROM_ONE } from "./tuning";

/** Remainders are in steps, with this many fractional bits. */
const STEP_BITS: i16 = 13;
export const ONE_STEP: i16 = 1 << STEP_BITS;

/** The most steps of error that fit in 16 bits. */
export const MAX_DROP: i16 = 3;

const POSITIONS = memory.data<u8>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 16);
/** How far past `LAST_PLAIN` the symbol of a level is, by (level - 3) / 8. */
const CATEGORY_SYMBOLS = memory.data<u8>([0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4], 16);

/** Each pair of vectors has a lane for each coefficient. */
@unmanaged
export class Block {
  coefficients: v128;
  lowerCoefficients: v128;
  /** The nearest levels, without their signs, and how far past them the coefficients lie. */
  nearest: v128;
  lowerNearest: v128;
  remainders: v128;
  lowerRemainders: v128;
  levels: v128;
  lowerLevels: v128;
  tokens: v128;
  laterTokens: v128;
  /** For the trellis: the distortion that each nearest level saves over zero, that the level below it saves, and their symbols. */
  savings: v128;
  lowerSavings: v128;
  savingsBelow: v128;
  lowerSavingsBelow: v128;
  symbols: v128;
  symbolsBelow: v128;
  tokenCount: u32;
  hasLevels: bool;
  hasLargeLevels: bool;
}

// @inline
function nearestLevels(coefficients: v128, reciprocals: v128): v128 {
  const eighths = i16x8.q15mulr_sat_s(i16x8.abs(coefficients), reciprocals);
  return i16x8.shr_u(i16x8.add(eighths, i16x8.splat(4)), 3);
}

// @inline
function remaindersOf(coefficients: v128, levels: v128, units: v128, reciprocals: v128): v128 {
  const rest = i16x8.sub(i16x8.abs(coefficients), i16x8.mul(levels, units));
  return i16x8.shl(i16x8.q15mulr_sat_s(i16x8.shl(rest, 5), reciprocals), STEP_BITS - 8);
}

/** Finds the nearest levels, and returns whether any is not zero. */
// @inline
export function roundLevels(block: Block, quantizer: Quantizer): bool {
  const upper = nearestLevels(block.coefficients, quantizer.reciprocals);
  const lower = nearestLevels(block.lowerCoefficients, quantizer.lowerReciprocals);
  block.nearest = upper;
  block.lowerNearest = lower;
  block.remainders = remaindersOf(block.coefficients, upper, quantizer.units, quantizer.reciprocals);
  block.lowerRemainders = remaindersOf(
    block.lowerCoefficients,
    lower,
    quantizer.lowerUnits,
    quantizer.lowerReciprocals,
  );
  return v128.any_true(v128.or(upper, lower));
}

// @inline
export function distortions(errors: v128, weights: v128): v128 {
  return i16x8.q15mulr_sat_s(i16x8.q15mulr_sat_s(errors, errors), weights);
}

/** The errors once the nearest levels are lowered by `drops`. */
// @inline
export function errorsAfter(remainders: v128, drops: v128): v128 {
  return i16x8.add(remainders, i16x8.shl(i16x8.min_u(drops, i16x8.splat(MAX_DROP)), STEP_BITS));
}

// @inline
export function totalDistortion(upperErrors: v128, lowerErrors: v128, quantizer: Quantizer): i32 {
  const both = i16x8.add_sat_s(
    distortions(upperErrors, quantizer.weights),
    distortions(lowerErrors, quantizer.lowerWeights),
  );
  return i32x4.extract_lane(sumAcross(i32x4.extadd_pairwise_i16x8_s(both)), 0);
}

/** Lowers each level for which that usually saves more bits than the added error is worth. */
// @inline
export function pastDeadZone(nearest: v128, remainders: v128, weights: v128): v128 {
  const added = i16x8.q15mulr_sat_s(i16x8.add(i16x8.shr_s(remainders, 1), i16x8.splat(<i16>STEP_SQUARED)), weights);
  const saved = v128.bitselect(
    i16x8.splat(<i16>(BITS_SAVED_FROM_ONE * 32)),
    i16x8.splat(<i16>(BITS_SAVED_FROM_MORE * 32)),
    i16x8.eq(nearest, i16x8.splat(1)),
  );
  return i16x8.max_s(i16x8.add(nearest, i16x8.lt_s(added, saved)), i16x8.splat(0));
}

/** One byte for each of two vectors' 16-bit lanes, in coding order from position `first`. */
// @inline
export function inCodingOrder(upper: v128, lower: v128, first: u32): v128 {
  return i8x16.swizzle(i8x16.narrow_i16x8_s(upper, lower), v128.load(ZIGZAG + first));
}

// @inline
export function symbolsOf(levels: v128): v128 {
  const eighths = i8x16.shr_u(i8x16.sub_sat_u(levels, i8x16.splat(3)), 3);
  return i8x16.add(
    i8x16.min_u(levels, i8x16.splat(<i8>LAST_PLAIN)),
    i8x16.swizzle(v128.load(CATEGORY_SYMBOLS), eighths),
  );
}

/** How many lanes there are up to the last that is not zero. */
// @inline
export function lengthOf(levels: v128): u32 {
  return 32 - clz(i8x16.bitmask(i8x16.gt_s(levels, i8x16.splat(0))));
}

// @inline
export function firstPosition(type: u32): u32 {
  return <u32>(type == LUMA_AC);
}

// @inline
export function firstContext(type: u32, context: u32): u32 {
  return (type * BANDS + firstPosition(type)) * CONTEXTS + context;
}

// @inline
function withSigns(levels: v128, coefficients: v128): v128 {
  const signs = i16x8.shr_s(coefficients, 15);
  return i16x8.sub(v128.xor(levels, signs), signs);
}

/** Settles on no levels, when none is nearer than zero. Returns the cost. */
// @inline
export function settleEmpty(block: Block, quantizer: Quantizer, rates: usize, type: u32, context: u32): i32 {
  const token = (firstContext(type, context) << 8) | (END << 4);
  block.levels = block.lowerLevels = i16x8.splat(0);
  block.tokens = i16x8.splat(<i16>token);
  block.tokenCount = 1;
  block.hasLevels = block.hasLargeLevels = false;
  return rateOfToken(rates, token) + totalDistortion(block.remainders, block.lowerRemainders, quantizer);
}

/** Settles on the levels, without signs, that are in `block.levels`. Returns their rate plus their distortion. */
// @inline
export function settle(block: Block, quantizer: Quantizer, rates: usize, type: u32, context: u32): i32 {
  const upper = block.levels;
  const lower = block.lowerLevels;
  block.levels = withSigns(upper, block.coefficients);
  block.lowerLevels = withSigns(lower, block.lowerCoefficients);

  const first = firstPosition(type);
  const levels = inCodingOrder(upper, lower, first);
  const length = lengthOf(levels);
  const ends = v128.and(i8x16.eq(v128.load(POSITIONS), i8x16.splat(<i8>length)), i8x16.splat(<i8>END));
  const symbols = i16x8.shl(v128.or(symbolsOf(levels), ends), 4);
  const earlier = i8x16.shuffle(
    i8x16.splat(<i8>context),
    levels,
    15,
    16,
    17,
    18,
    19,
    20,
    21,
    22,
    23,
    24,
    25,
    26,
    27,
    28,
    29,
    30,
  );
  const bands = i16x8.mul(
    i8x16.add(v128.load(BAND_AT + first), i8x16.splat(<i8>(type * BANDS))),
    i16x8.splat(<i16>CONTEXTS),
  );
  const signs = v128.and(inCodingOrder(block.coefficients, block.lowerCoefficients, first), i8x16.splat(-128));
  const contexts = v128.or(i8x16.add(bands, i8x16.min_u(earlier, i8x16.splat(2))), signs);
  block.tokens = zipLow8(symbols, contexts);
  block.laterTokens = zipHigh8(symbols, contexts);
  const count = min(length + 1, 16 - first);
  block.tokenCount = count;
  block.hasLevels = length > 0;
  block.hasLargeLevels = v128.any_true(i8x16.gt_s(levels, i8x16.splat(<i8>LAST_PLAIN)));

  const upperErrors = errorsAfter(block.remainders, i16x8.sub(block.nearest, upper));
  const lowerErrors = errorsAfter(block.lowerRemainders, i16x8.sub(block.lowerNearest, lower));
  let cost = totalDistortion(upperErrors, lowerErrors, quantizer);
  for (let i: u32 = 0; i < count; i++)
    cost += rateOfToken(rates, load<u16>(changetype<usize>(block) + 2 * i, offsetof<Block>("tokens")));
  return cost;
}

/** Copies a settled block's tokens, and returns where they end. */
// @inline
export function holdTokens(block: Block, type: u32, to: usize): usize {
  if (block.hasLargeLevels)
    return holdWithLargeLevels(changetype<usize>(block), block.tokenCount, firstPosition(type), to);
  v128.store(to, block.tokens);
  v128.store(to, block.laterTokens, 16);
  return to + 2 * block.tokenCount;
}

function holdWithLargeLevels(block: usize, count: u32, first: u32, to: usize): usize {
  for (let i: u32 = 0; i < count; i++) {
    store<u16>(to, load<u16>(block + 2 * i, offsetof<Block>("tokens")));
    to += 2;
    const level = <i32>load<i16>(block + 2 * <u32>load<u8>(ZIGZAG + first + i), offsetof<Block>("levels"));
    if (<u32>abs(level) > LAST_PLAIN) to = holdLargeLevel(level, to);
  }
  return to;
}
