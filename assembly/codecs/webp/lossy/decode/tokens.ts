// Reads a macroblock's levels (RFC 6386, section 13). Most of the decoder's time is spent here.
import { DC_BLOCK, Neighbors } from "../neighbors";
import {
  CHROMA,
  categoryBase,
  EVEN_ODDS,
  extraBitProbabilities,
  LUMA_AC,
  LUMA_DC,
  LUMA_WHOLE,
  TOKEN_NODES,
  ZIGZAG,
} from "../syntax";
import { LUMA_BLOCKS, TILE_BLOCKS } from "../tile";
import { COEFFICIENTS } from "../transform";
import { BoolReader, splitOf } from "./bool-reader";

export const CONTEXT_STRIDE: u32 = TOKEN_NODES;
export const POSITION_STRIDE: u32 = 64;
export const TYPE_STRIDE: u32 = 16 * POSITION_STRIDE;

/** A level of 2 or more, from node 3 of the token tree. */
// @inline
function readLargeLevel(reader: BoolReader, nodes: usize): u32 {
  if (!reader.bit(load<u8>(nodes, 3))) return reader.bit(load<u8>(nodes, 4)) ? 3 + reader.bit(load<u8>(nodes, 5)) : 2;
  let category: u32;
  if (reader.bit(load<u8>(nodes, 6))) {
    const high = reader.bit(load<u8>(nodes, 8));
    category = 2 + 2 * high + reader.bit(load<u8>(nodes + high, 9));
  } else {
    category = reader.bit(load<u8>(nodes, 7));
  }
  let extra: u32 = 0;
  for (let next = extraBitProbabilities(category); load<u8>(next); next++)
    extra = 2 * extra + reader.bit(load<u8>(next));
  return categoryBase(category) + extra;
}

/**
 * Reads one block into zeroed `levels`, and returns whether it has tokens.
 * The commonest decisions are spelt out, so that the reader's state stays in registers.
 */
// @inline
function readBlock(reader: BoolReader, probabilities: usize, first: usize, context: u32, levels: usize): bool {
  let value = reader.value;
  let range = reader.range;
  let position = first;
  let nodes = probabilities + first * POSITION_STRIDE + context * CONTEXT_STRIDE;
  do {
    // Does the block end?
    value = reader.filled(value);
    let split = splitOf(range, load<u8>(nodes));
    if (value < split) {
      value <<= clz(split);
      range = split << clz(split);
      break;
    }
    range -= split;
    value = (value - split) << clz(range);
    range <<= clz(range);

    // A run of zeroes.
    split = splitOf(range, load<u8>(nodes, 1));
    while (value < split) {
      value = reader.filled(value << clz(split));
      range = split << clz(split);
      if (++position == 16) break;
      nodes = probabilities + position * POSITION_STRIDE;
      split = splitOf(range, load<u8>(nodes, 1));
    }
    if (position == 16) break;
    range -= split;
    value = (value - split) << clz(range);
    range <<= clz(range);

    // One, or more?
    let level: u32 = 1;
    split = splitOf(range, load<u8>(nodes, 2));
    if (value < split) {
      value <<= clz(split);
      range = split << clz(split);
      nodes = probabilities + position * POSITION_STRIDE + POSITION_STRIDE + CONTEXT_STRIDE;
    } else {
      range -= split;
      reader.value = (value - split) << clz(range);
      reader.range = range << clz(range);
      level = readLargeLevel(reader, nodes);
      value = reader.value;
      range = reader.range;
      nodes = probabilities + position * POSITION_STRIDE + POSITION_STRIDE + 2 * CONTEXT_STRIDE;
    }

    // The sign, without a branch.
    split = splitOf(range, EVEN_ODDS);
    const isNegative = value >= split;
    range = select<u64>(range - split, split, isNegative);
    value = (value - select<u64>(split, 0, isNegative)) << clz(range);
    range <<= clz(range);
    store<i16>(levels + 2 * <usize>load<u8>(ZIGZAG + position), select<u32>(-level, level, isNegative));
  } while (++position < 16);
  reader.value = value;
  reader.range = range;
  return position > first;
}

/** Reads all of a macroblock's blocks, and returns a bit for each that has tokens. */
export function readLevels(
  reader: BoolReader,
  probabilities: usize,
  neighbors: Neighbors,
  split: bool,
  levels: usize,
): u32 {
  let coded: u32 = 0;
  for (let i = split ? 0 : -1; i < TILE_BLOCKS; i++) {
    const block = i < 0 ? DC_BLOCK : i;
    const type = i < 0 ? LUMA_DC : i >= LUMA_BLOCKS ? CHROMA : split ? LUMA_WHOLE : LUMA_AC;
    const to = levels + block * COEFFICIENTS;
    const hasTokens = readBlock(
      reader,
      probabilities + type * TYPE_STRIDE,
      <usize>(type == LUMA_AC),
      neighbors.context(block),
      to,
    );
    neighbors.setCoded(block, hasTokens);
    coded |= (<u32>hasTokens) << block;
  }
  return coded;
}
