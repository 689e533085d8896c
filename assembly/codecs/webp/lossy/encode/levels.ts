// Chooses a block's levels. Each is its nearest or one less, and the block may end after any that is not zero.
import { sumAcross } from "../lanes";
import { ZIGZAG } from "../syntax";
import { Block, firstPosition, inCodingOrder, lengthOver, roundLevels } from "./block";
import { Quantizer } from "./quantizer";
import { BIT } from "./rates";
import { END, firstContext, RATE_ROW, RATE_SHIFT, symbolsOf } from "./tokens";
import { BITS_FOR_LAST_LEVEL, BITS_FOR_LEVEL, BITS_FOR_MAGNITUDE } from "./tuning";

// A path through the trellis is one number, so that `min` chooses between paths with no branch:
//
//     cost | position after the last level, 5 bits | a bit for each position whose level was lowered
const END_SHIFT: i64 = 16;
const COST_SHIFT: i64 = RATE_SHIFT;

/** By block type: the first of the contexts that may follow each position. After the last come three of their own. */
// biome-ignore format: a vector for each type
const NEXT_CONTEXTS = memory.data<u8>([
  3, 6, 9, 18, 12, 15, 18, 18, 18, 18, 18, 18, 18, 18, 21, 96,
  27, 30, 33, 42, 36, 39, 42, 42, 42, 42, 42, 42, 42, 42, 45, 96,
  51, 54, 57, 66, 60, 63, 66, 66, 66, 66, 66, 66, 66, 66, 69, 96,
  75, 78, 81, 90, 84, 87, 90, 90, 90, 90, 90, 90, 90, 90, 93, 96,
], 16);

/** For each coefficient, the bit of its position. */
const POSITION_BITS = memory.data<u16>(
  [1, 2, 32, 64, 4, 16, 128, 4096, 8, 256, 2048, 8192, 512, 1024, 16384, 32768],
  16,
);

// @inline
function rateIn(row: usize, symbol: u32): i64 {
  return <i64>load<u32>(row + 4 * symbol);
}

// @inline
function follow(path: i64, nearest: v128, bits: v128): v128 {
  const length = <i32>(path >> END_SHIFT) & 31;
  const isKept = i16x8.eq(v128.and(i16x8.splat(<i16>(((<i32>1) << length) - 1)), bits), bits);
  const isLowered = i16x8.eq(v128.and(i16x8.splat(<i16>path), bits), bits);
  return v128.and(i16x8.add(nearest, isLowered), isKept);
}

/** A token's rate depends only on the one before, so two paths are enough to find the cheapest levels of all. */
// @inline
function byTrellis(block: Block, rates: usize, type: u32, firstRow: usize, length: u32): i32 {
  const nearest = inCodingOrder(block.levels, block.lowerLevels, 0);
  const below = i8x16.sub_sat_u(nearest, i8x16.splat(1));
  const next = v128.load(NEXT_CONTEXTS + 16 * type);
  block.symbols = symbolsOf(nearest);
  block.symbolsBelow = symbolsOf(below);
  block.contexts = i8x16.add(next, i8x16.min_u(nearest, i8x16.splat(2)));
  block.contextsBelow = i8x16.add(next, i8x16.min_u(below, i8x16.splat(2)));

  const lanes = changetype<usize>(block);
  let highRow = firstRow;
  let lowRow = firstRow;
  let high: i64 = 0;
  let low: i64 = 0;
  let best = rateIn(firstRow, END);
  for (let position = firstPosition(type); position < length; position++) {
    const symbol = <u32>load<u8>(lanes + position, offsetof<Block>("symbols"));
    const symbolBelow = <u32>load<u8>(lanes + position, offsetof<Block>("symbolsBelow"));
    const lane = lanes + 2 * <u32>load<u8>(ZIGZAG + position);
    const saving = (<i64>load<i16>(lane, offsetof<Block>("savings"))) << COST_SHIFT;
    const lowering = ((<i64>load<i16>(lane, offsetof<Block>("margins"))) << COST_SHIFT) + ((<i64>1) << position);
    const toHigh = min(high + rateIn(highRow, symbol), low + rateIn(lowRow, symbol));
    low = min(high + rateIn(highRow, symbolBelow), low + rateIn(lowRow, symbolBelow)) + (lowering - saving);
    high = toHigh - saving;
    highRow = rates + <u32>load<u8>(lanes + position, offsetof<Block>("contexts")) * RATE_ROW;
    lowRow = rates + <u32>load<u8>(lanes + position, offsetof<Block>("contextsBelow")) * RATE_ROW;
    const ended = min(high + rateIn(highRow, END), low + rateIn(lowRow, END));
    best = min(best, ended + ((<i64>(position + 1)) << END_SHIFT));
  }
  block.levels = follow(best, block.levels, v128.load(POSITION_BITS));
  block.lowerLevels = follow(best, block.lowerLevels, v128.load(POSITION_BITS, 16));
  return <i32>(best >> COST_SHIFT);
}

/** A guess at the rates of levels, whatever their contexts. */
// @inline
function usualRates(levels: v128): v128 {
  const isLevel = i16x8.gt_s(levels, i16x8.splat(0));
  const forMagnitude = i16x8.mul(
    i16x8.min_s(levels, i16x8.splat(6)),
    i16x8.splat(<i16>(BITS_FOR_MAGNITUDE * <f32>BIT)),
  );
  return i16x8.add(forMagnitude, v128.and(isLevel, i16x8.splat(<i16>(BITS_FOR_LEVEL * <f32>BIT))));
}

/** Chooses each level of half a block on its own. Returns their rates less their savings. */
// @inline
function byDeadZone(lanes: usize): v128 {
  const nearest = v128.load(lanes, offsetof<Block>("levels"));
  const below = i16x8.sub_sat_u(nearest, i16x8.splat(1));
  const savings = v128.load(lanes, offsetof<Block>("savings"));
  const high = usualRates(nearest);
  const low = i16x8.add(usualRates(below), v128.load(lanes, offsetof<Block>("margins")));
  v128.store(lanes, v128.bitselect(below, nearest, i16x8.lt_s(low, high)), offsetof<Block>("levels"));
  return i32x4.extadd_pairwise_i16x8_s(i16x8.sub(i16x8.min_s(low, high), savings));
}

/** Chooses levels for a block's coefficients. Returns their rate plus their distortion. */
export function chooseLevels(
  block: Block,
  quantizer: Quantizer,
  rates: usize,
  type: u32,
  context: u32,
  usesTrellis: bool,
): i32 {
  const distortion = roundLevels(block, quantizer);
  const firstRow = rates + firstContext(type, context) * RATE_ROW;
  // No level is worth being a block's last unless it saves this much. Most blocks have none.
  const savings = inCodingOrder(block.savings, block.lowerSavings, 0);
  const length = lengthOver(savings, <i8>min<f32>(BITS_FOR_LAST_LEVEL * <f32>BIT, 126));
  if (!length) {
    block.hasLevels = false;
    return distortion + <i32>(rateIn(firstRow, END) >> COST_SHIFT);
  }
  const lanes = changetype<usize>(block);
  const change = usesTrellis
    ? byTrellis(block, rates, type, firstRow, length)
    : i32x4.extract_lane(sumAcross(i32x4.add(byDeadZone(lanes), byDeadZone(lanes + 16))), 0);
  block.hasLevels = v128.any_true(v128.or(block.levels, block.lowerLevels));
  return distortion + change;
}
