// The alphabets and trees of a key frame (RFC 6386, sections 8 to 13).
import { SUBBLOCK_MODE_PROBABILITIES } from "./tables";

export const SEGMENTS = 4;
export const EVEN_ODDS = 128;

// Modes, numbered as subblocks number them, so that a whole macroblock's mode is also its subblocks' context.
export const DC = 0;
export const TRUE_MOTION = 1;
export const VERTICAL = 2;
export const HORIZONTAL = 3;
export const WHOLE_MODES = 4;
export const SUBBLOCK_MODES = 10;
/** The luma mode that gives each subblock a mode of its own. */
export const SPLIT = 4;

// A tree is a pair of entries for each node: a later node's number, or a leaf's value with `LEAF` added.
export const LEAF = 16;
export const SEGMENT_TREE = memory.data<u8>([1, 2, 16, 17, 18, 19]);
export const LUMA_TREE = memory.data<u8>([20, 1, 2, 3, 16, 18, 19, 17]);
export const LUMA_PROBABILITIES = memory.data<u8>([145, 156, 163, 128]);
export const CHROMA_TREE = memory.data<u8>([16, 1, 18, 2, 19, 17]);
export const CHROMA_PROBABILITIES = memory.data<u8>([142, 114, 183]);
export const SUBBLOCK_TREE = memory.data<u8>([16, 1, 17, 2, 18, 3, 4, 6, 19, 5, 21, 22, 20, 7, 23, 8, 24, 25]);

// @inline
export function subblockProbabilities(above: u32, left: u32): usize {
  return SUBBLOCK_MODE_PROBABILITIES + (above * SUBBLOCK_MODES + left) * (SUBBLOCK_MODES - 1);
}

// Block types, each with token probabilities of its own.
export const LUMA_AC = 0;
export const LUMA_DC = 1;
export const CHROMA = 2;
export const LUMA_WHOLE = 3;
export const BLOCK_TYPES = 4;

export const BANDS = 8;
/** Whether the token before was 0, 1 or more; for a block's first, how many of its two neighbours have tokens. */
export const CONTEXTS = 3;
export const TOKEN_CONTEXTS = BLOCK_TYPES * BANDS * CONTEXTS;
export const TOKEN_NODES = 11;

/** For each position in coding order, the coefficient that it stands for and its band. */
export const ZIGZAG = memory.data<u8>([0, 1, 4, 8, 5, 2, 3, 6, 9, 12, 13, 10, 7, 11, 14, 15, 16], 16);
export const BAND_AT = memory.data<u8>([0, 1, 2, 3, 6, 4, 5, 6, 6, 6, 6, 6, 6, 6, 6, 7, 0], 16);

/** Levels from 5 up are one of six categories, then extra bits. Their probabilities come in rows that end with 0. */
export const CATEGORIES = 6;
// biome-ignore format: a row for each category
const EXTRA_BIT_PROBABILITIES = memory.data<u8>([
  159, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  165, 145, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  173, 148, 140, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  176, 155, 140, 135, 0, 0, 0, 0, 0, 0, 0, 0,
  180, 157, 141, 134, 130, 0, 0, 0, 0, 0, 0, 0,
  254, 254, 243, 230, 196, 177, 153, 140, 133, 130, 129, 0,
]);

// @inline
export function extraBitProbabilities(category: u32): usize {
  return EXTRA_BIT_PROBABILITIES + category * 12;
}

/** The lowest level in a category: 5, 7, 11, 19, 35 or 67. */
// @inline
export function categoryBase(category: u32): u32 {
  return 3 + (2 << category);
}
