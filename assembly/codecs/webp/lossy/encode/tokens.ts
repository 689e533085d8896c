// Tokens are held until the frame's probabilities are known, in 16 bits each:
//
//     sign | context, 7 bits | symbol, 4 bits | 0000
//
// Less its sign, a token is the offset of its decisions in a table. Contexts past the real ones stand for one
// decision with fixed odds, which is how the extra bits of large levels are held.
import { zipHigh8, zipLow8 } from "../../../../lanes";
import { LANES } from "../lanes";
import {
  BAND_AT,
  BANDS,
  CONTEXTS,
  categoryBase,
  EVEN_ODDS,
  extraBitProbabilities,
  TOKEN_CONTEXTS,
  ZIGZAG,
} from "../syntax";
import { Block, firstPosition, inCodingOrder, lengthOver } from "./block";
import { decision } from "./bool-writer";

/** Levels up to this are their own symbols. The next four symbols are the categories from 11, 19, 35 and 67 up. */
export const LAST_PLAIN: u32 = 10;
export const END: u32 = 15;
export const SYMBOLS: u32 = 16;
export const ALL_SYMBOLS: u32 = 128 * SYMBOLS;
export const FIRST_FIXED: u32 = TOKEN_CONTEXTS * SYMBOLS;
/** Tokens' rates are tabled in the top of 32 bits, where the trellis wants them, in a row for each context. */
export const RATE_SHIFT: u32 = 21;
export const RATE_ROW: u32 = 4 * SYMBOLS;

/** How far past `LAST_PLAIN` the symbol of a level is, by (level - 3) / 8. */
const CATEGORY_SYMBOLS = memory.data<u8>([0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4], 16);

// @inline
export function symbolsOf(levels: v128): v128 {
  const eighths = i8x16.shr_u(i8x16.sub_sat_u(levels, i8x16.splat(3)), 3);
  return i8x16.add(
    i8x16.min_u(levels, i8x16.splat(<i8>LAST_PLAIN)),
    i8x16.swizzle(v128.load(CATEGORY_SYMBOLS), eighths),
  );
}

// @inline
export function firstContext(type: u32, context: u32): u32 {
  return (type * BANDS + firstPosition(type)) * CONTEXTS + context;
}

/** Writes the token of a block with no levels, and returns where it ends. */
// @inline
export function holdEmptyBlock(type: u32, context: u32, to: usize): usize {
  store<u16>(to, (firstContext(type, context) << 8) | (END << 4));
  return to + 2;
}

/** Writes all of a block's tokens at once, and returns where they end. */
// @inline
export function holdBlock(block: Block, type: u32, context: u32, to: usize): usize {
  const first = firstPosition(type);
  const levels = inCodingOrder(block.levels, block.lowerLevels, first);
  const length = lengthOver(levels, 0);
  const ends = v128.and(i8x16.eq(v128.load(LANES), i8x16.splat(<i8>length)), i8x16.splat(<i8>END));
  const symbols = i16x8.shl(v128.or(symbolsOf(levels), ends), 4);
  // biome-ignore format: each lane takes the one before it
  const earlier = i8x16.shuffle(i8x16.splat(<i8>context), levels, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  const bands = i8x16.add(v128.load(BAND_AT + first), i8x16.splat(<i8>(type * BANDS)));
  const contexts = i8x16.add(i16x8.mul(bands, i16x8.splat(<i16>CONTEXTS)), i8x16.min_u(earlier, i8x16.splat(2)));
  const signs = v128.and(inCodingOrder(block.coefficients, block.lowerCoefficients, first), i8x16.splat(-128));
  const count = min(length + 1, 16 - first);
  // Large levels need tokens put between these, which then wait in lanes that the block has no more use for.
  const hasLarge = lengthOver(levels, <i8>LAST_PLAIN) > 0;
  const tokens = hasLarge ? changetype<usize>(block) + offsetof<Block>("savings") : to;
  v128.store(tokens, zipLow8(symbols, v128.or(contexts, signs)));
  v128.store(tokens, zipHigh8(symbols, v128.or(contexts, signs)), 16);
  return hasLarge ? holdWithExtraBits(block, tokens, count, first, to) : to + 2 * count;
}

function holdWithExtraBits(block: Block, tokens: usize, count: u32, first: u32, to: usize): usize {
  for (let i: u32 = 0; i < count; i++) {
    const token = <u32>load<u16>(tokens + 2 * i);
    store<u16>(to, token);
    to += 2;
    const level = <u32>(
      load<u16>(changetype<usize>(block) + 2 * <u32>load<u8>(ZIGZAG + first + i), offsetof<Block>("levels"))
    );
    if (level <= LAST_PLAIN) continue;
    const sign = spellExtraBits(level, to);
    store<u16>(sign, decision(EVEN_ODDS, token >> 15));
    for (; to <= sign; to += 2) store<u16>(to, (FIRST_FIXED + <u32>load<u16>(to)) << 4);
  }
  return to;
}

/** Writes the decisions of a level's extra bits, and returns where they end. */
export function spellExtraBits(level: u32, to: usize): usize {
  const category = min<u32>(30 - clz(level - 3), 5);
  const probabilities = extraBitProbabilities(category);
  const extra = level - categoryBase(category);
  for (let i: u32 = 0, count = category < 5 ? category + 1 : 11; i < count; i++, to += 2) {
    store<u16>(to, decision(load<u8>(probabilities + i), (extra >> (count - 1 - i)) & 1));
  }
  return to;
}
