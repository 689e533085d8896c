// Huffman code lengths from symbol counts, for every format.
import { allocate } from "../memory";

/** No format has a longer code. */
export const LONGEST_CODE: u32 = 16;

/** A leaf is a u64: its count above, its symbol below. */
const LEAF_BYTES: u32 = 8;
const DIGIT_BITS: u32 = 6;
const DIGITS: u32 = 1 << DIGIT_BITS;
const TALLY_BYTES: u32 = DIGITS * 4;
const MOST_FOR_INSERTION: u32 = 32;

/** Scratch for any number of calls, here and in canonical-codes.ts, with alphabets of up to `symbols`. */
export function allocateCodeScratch(symbols: u32): usize {
  return allocate(TALLY_BYTES + 2 * (symbols + 1) * LEAF_BYTES);
}

/**
 * Writes a u8 length of at most `limit` for each of `symbols` u32 counts, and returns how many symbols are used.
 * An unused symbol gets 0 and a lone one 1; two or more make a complete code. Among equal counts, the lower symbol's
 * code is never the shorter. The counts must sum to less than 2^32, and at most 2^limit may be nonzero.
 */
export function buildCodeLengths(counts: usize, symbols: u32, limit: u32, lengths: usize, scratch: usize): u32 {
  const tally = scratch;
  const first = scratch + TALLY_BYTES;
  const second = first + (symbols + 1) * LEAF_BYTES;
  let used: u32 = 0;
  let countBits: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const count = load<u32>(counts + symbol * 4);
    store<u64>(first + used * LEAF_BYTES, ((count as u64) << 32) | symbol);
    used += u32(count !== 0);
    countBits |= count;
  }
  memory.fill(lengths, 0, symbols);
  if (used === 1) store<u8>(lengths + symbolOf(first), 1);
  if (used < 2) return used;

  let leaves = first;
  if (used <= MOST_FOR_INSERTION) sortByInsertion(first, used);
  else leaves = sortByDigits(first, second, used, countBits, tally);
  const nodes = leaves === first ? second : first;
  joinLightest(leaves, used, nodes);
  tallyDepths(nodes, used - 1, limit, tally);
  makeComplete(tally, limit);

  for (let length = limit; length > 0; length--) {
    for (let left = load<u32>(tally + length * 4); left > 0; left--, leaves += LEAF_BYTES) {
      store<u8>(lengths + symbolOf(leaves), length);
    }
  }
  return used;
}

// @inline
function symbolOf(leaf: usize): u32 {
  return load<u32>(leaf);
}

// @inline
function countOf(leaf: usize): u32 {
  return load<u32>(leaf, 4);
}

/** Adds to one u32 of a tally, and returns what it was. */
// @inline
export function bump(tally: usize, index: u32, by: i32): u32 {
  const before = load<u32>(tally + index * 4);
  store<u32>(tally + index * 4, before + by);
  return before;
}

function sortByInsertion(leaves: usize, used: u32): void {
  for (let next = leaves + LEAF_BYTES; next < leaves + used * LEAF_BYTES; next += LEAF_BYTES) {
    const leaf = load<u64>(next);
    let place = next;
    for (; place > leaves && load<u64>(place - LEAF_BYTES) > leaf; place -= LEAF_BYTES) {
      store<u64>(place, load<u64>(place - LEAF_BYTES));
    }
    store<u64>(place, leaf);
  }
}

/** A stable radix sort between two buffers, over the digits that any count has. Returns the one that ends sorted. */
function sortByDigits(from: usize, to: usize, used: u32, countBits: u32, tally: usize): usize {
  for (let shift: u32 = 0; shift < 32 - clz(countBits); shift += DIGIT_BITS) {
    const end = from + used * LEAF_BYTES;
    memory.fill(tally, 0, TALLY_BYTES);
    for (let leaf = from; leaf < end; leaf += LEAF_BYTES) bump(tally, (countOf(leaf) >> shift) % DIGITS, 1);
    for (let digit: u32 = 0, start: u32 = 0; digit < DIGITS; digit++) {
      const size = load<u32>(tally + digit * 4);
      store<u32>(tally + digit * 4, start);
      start += size;
    }
    for (let leaf = from; leaf < end; leaf += LEAF_BYTES) {
      store<u64>(to + bump(tally, (countOf(leaf) >> shift) % DIGITS, 1) * LEAF_BYTES, load<u64>(leaf));
    }
    const sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

/**
 * Huffman's algorithm on two sorted queues: the leaves, and the inner nodes in the order made. A node's u32 is its
 * weight until it is joined, and its parent's index from then on. Each queue ends in a weight that is never taken.
 */
function joinLightest(leaves: usize, used: u32, nodes: usize): void {
  store<u64>(leaves + used * LEAF_BYTES, u64.MAX_VALUE);
  let node = nodes;
  for (let parent: u32 = 0; parent < used - 1; parent++) {
    store<u32>(nodes + parent * 4, u32.MAX_VALUE);
    let weight: u32 = 0;
    for (let child = 0; child < 2; child++) {
      if (countOf(leaves) <= load<u32>(node)) {
        weight += countOf(leaves);
        leaves += LEAF_BYTES;
      } else {
        weight += load<u32>(node);
        store<u32>(node, parent);
        node += 4;
      }
    }
    store<u32>(nodes + parent * 4, weight);
  }
}

/** Counts the leaves at each depth, with those deeper than `limit` counted at it. Nodes end up holding their depths. */
function tallyDepths(nodes: usize, count: u32, limit: u32, tally: usize): void {
  memory.fill(tally, 0, (LONGEST_CODE + 1) * 4);
  store<u32>(nodes + (count - 1) * 4, 0);
  bump(tally, 1, 2);
  for (let node = (count as i32) - 2; node >= 0; node--) {
    const depth = load<u32>(nodes + load<u32>(nodes + node * 4) * 4) + 1;
    store<u32>(nodes + node * 4, depth);
    // Each inner node turns one leaf into two, a level down.
    bump(tally, min(depth, limit), -1);
    bump(tally, min(depth + 1, limit), 2);
  }
}

/** Each step frees one code of the longest length: the deepest shorter leaf moves down, to pair with one from the limit. */
function makeComplete(tally: usize, limit: u32): void {
  let taken: u32 = 0;
  for (let length: u32 = 1; length <= limit; length++) taken += load<u32>(tally + length * 4) << (limit - length);
  for (; taken > (1 as u32) << limit; taken--) {
    let length = limit - 1;
    while (load<u32>(tally + length * 4) === 0) length--;
    bump(tally, length, -1);
    bump(tally, length + 1, 2);
    bump(tally, limit, -1);
  }
}
