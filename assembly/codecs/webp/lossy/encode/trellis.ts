// Chooses all of a block's levels together. Each may be its nearest or one less, and the block may end after any
// that is not zero. A token's rate depends only on the one before, so two paths are enough to find the cheapest.
import { BAND_AT, BANDS, CONTEXTS, TOKEN_CONTEXTS, ZIGZAG } from "../syntax";
import {
  Block,
  distortions,
  errorsAfter,
  firstContext,
  firstPosition,
  inCodingOrder,
  lengthOf,
  MAX_DROP,
  ONE_STEP,
  symbolsOf,
} from "./block";
import { Quantizer } from "./quantizer";
import { END, RATE_ROW } from "./tokens";

// A path is one number, so that `min` chooses between paths with no branch:
//
//     cost | position after the last level, 5 bits | a bit for each position whose level was lowered
const END_SHIFT: i64 = 16;
const COST_SHIFT: i64 = 21;

/** For each coefficient, the bit of its position. */
const POSITION_BITS = memory.data<u16>(
  [1, 2, 32, 64, 4, 16, 128, 4096, 8, 256, 2048, 8192, 512, 1024, 16384, 32768],
  16,
);

// @inline
function rateIn(row: usize, symbol: u32): i64 {
  return (<i64>load<u16>(row + 2 * symbol)) << COST_SHIFT;
}

// @inline
function prepare(block: Block, half: u32, nearest: v128, remainders: v128, weights: v128): void {
  // A level too large for its error to be measured is never given up.
  const isLarge = i16x8.shr_u(i16x8.gt_s(nearest, i16x8.splat(MAX_DROP)), 1);
  const ifZero = v128.or(distortions(errorsAfter(remainders, nearest), weights), isLarge);
  const ifBelow = distortions(i16x8.add(remainders, i16x8.splat(ONE_STEP)), weights);
  const at = changetype<usize>(block) + half * 16;
  v128.store(at, i16x8.sub(ifZero, distortions(remainders, weights)), offsetof<Block>("savings"));
  v128.store(at, i16x8.sub(ifZero, ifBelow), offsetof<Block>("savingsBelow"));
}

// @inline
function follow(path: i64, nearest: v128, bits: v128): v128 {
  const length = <i32>(path >> END_SHIFT) & 31;
  const kept = i16x8.splat(<i16>(((<i32>1) << length) - 1));
  const isLowered = i16x8.eq(v128.and(i16x8.splat(<i16>path), bits), bits);
  return v128.and(i16x8.max_s(i16x8.add(nearest, isLowered), i16x8.splat(0)), i16x8.eq(v128.and(kept, bits), bits));
}

/** Leaves the best levels, without signs, in `block.levels`. */
// @inline
export function searchLevels(block: Block, quantizer: Quantizer, rates: usize, type: u32, context: u32): void {
  prepare(block, 0, block.nearest, block.remainders, quantizer.weights);
  prepare(block, 1, block.lowerNearest, block.lowerRemainders, quantizer.lowerWeights);
  const levels = inCodingOrder(block.nearest, block.lowerNearest, 0);
  block.symbols = symbolsOf(levels);
  block.symbolsBelow = symbolsOf(i8x16.sub_sat_u(levels, i8x16.splat(1)));

  const base = changetype<usize>(block);
  const typeRates = rates + type * BANDS * CONTEXTS * RATE_ROW;
  let highRow = rates + firstContext(type, context) * RATE_ROW;
  let lowRow = highRow;
  let high: i64 = 0;
  let low: i64 = 0;
  let best = rateIn(highRow, END);
  for (let position = firstPosition(type), length = lengthOf(levels); position < length; position++) {
    const symbol = <u32>load<u8>(base + position, offsetof<Block>("symbols"));
    const below = <u32>load<u8>(base + position, offsetof<Block>("symbolsBelow"));
    const lane = base + 2 * <u32>load<u8>(ZIGZAG + position);
    const toHigh = min(high + rateIn(highRow, symbol), low + rateIn(lowRow, symbol));
    const toLow = min(high + rateIn(highRow, below), low + rateIn(lowRow, below));
    high = toHigh - ((<i64>load<i16>(lane, offsetof<Block>("savings"))) << COST_SHIFT);
    low = toLow - ((<i64>load<i16>(lane, offsetof<Block>("savingsBelow"))) << COST_SHIFT) + ((<i64>1) << position);

    const band = typeRates + <u32>load<u8>(BAND_AT + position, 1) * CONTEXTS * RATE_ROW;
    const next = select<usize>(band, rates + TOKEN_CONTEXTS * RATE_ROW, position < 15);
    highRow = next + min<u32>(symbol, 2) * RATE_ROW;
    lowRow = next + min<u32>(below, 2) * RATE_ROW;
    const ended = min(high + rateIn(highRow, END), low + rateIn(lowRow, END));
    best = min(best, ended + ((<i64>(position + 1)) << END_SHIFT));
  }
  block.levels = follow(best, block.nearest, v128.load(POSITION_BITS));
  block.lowerLevels = follow(best, block.lowerNearest, v128.load(POSITION_BITS, 16));
}
