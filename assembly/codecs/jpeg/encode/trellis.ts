// Chooses, for each block, the set of coefficients that gives the least error plus bits. A coefficient's bits depend on
// the run of zeros before it, so this is a shortest path through those that might be kept.
import { bump } from "../../../entropy/code-lengths";
import { allocate, create } from "../../../memory";
import { BLOCK_BYTES, KEPT, levelAt, ONE, Quantizer, stepsAt } from "./quantizer";
import { sizeOf } from "./tokens";

/** A coefficient that is just at the edge of the dead zone is worth this many bits. */
const BITS_AT_MARGIN: f32 = 4;
/** Symbols are `run * 16 + size`, as in the file. */
const SYMBOLS: u32 = 256;
const END_OF_BLOCK: u32 = 0;
const SIXTEEN_ZEROS: u32 = 15 * 16;
/** The guess that the counts start from weighs about as much as a few dozen blocks. */
const FIRST_COUNT: u32 = 256;

/** A coefficient that might be kept, and the best way to it. */
@unmanaged
class Node {
  cost: f32;
  k: u32;
  size: u32;
  previous: Node;
}

const NODE_BYTES: u32 = 16;
/** Longer stretches of candidates are dropped only at the end of a block, which needs no looking back. */
const LOOK_BACK: u32 = 4;

@unmanaged
class Trellis {
  /** For each zigzag place, the f32 bits that a squared step of error is worth. */
  weights: usize;
  /** A u32 for each symbol: how often it has been chosen so far. */
  counts: usize;
  /** An f32 for each symbol: the bits that its code should take, going by the counts. */
  lengths: usize;
  nodes: usize;
}

export function createJpegTrellis(margins: usize): usize {
  const trellis = create<Trellis>();
  trellis.weights = allocate(64 * 4);
  trellis.counts = allocate(SYMBOLS * 4);
  trellis.lengths = allocate(SYMBOLS * 4);
  trellis.nodes = allocate(64 * NODE_BYTES);
  // Keeping a coefficient of half a step plus m saves 2m of squared error.
  for (let k: u32 = 0; k < 64; k++) {
    store<f32>(trellis.weights + k * 4, (BITS_AT_MARGIN * 256) / (2 * (load<u8>(margins + k) as f32)));
  }
  for (let symbol: u32 = 0; symbol < SYMBOLS; symbol++) {
    bump(trellis.counts, symbol, FIRST_COUNT >> min(((symbol >> 4) + 1) * max(symbol & 15, 1), 31));
  }
  return changetype<usize>(trellis);
}

/** Within a tenth, from the float's own bits. */
// @inline
function roughLog2(value: f32): f32 {
  return (reinterpret<i32>(value) as f32) / ((1 << 23) as f32) - 127;
}

function estimateLengths(trellis: Trellis): void {
  let total: f32 = 0;
  for (let symbol: u32 = 0; symbol < SYMBOLS; symbol++) total += load<u32>(trellis.counts + symbol * 4) as f32;
  for (let symbol: u32 = 0; symbol < SYMBOLS; symbol++) {
    const length = roughLog2(total / ((load<u32>(trellis.counts + symbol * 4) as f32) + 0.5));
    store<f32>(trellis.lengths + symbol * 4, min<f32>(max<f32>(length, 1), 16));
  }
}

// @inline
function nodeAt(pointer: usize): Node {
  return changetype<Node>(pointer);
}

// @inline
function symbolOf(run: u32, size: u32): u32 {
  return (run & 15) * 16 + size;
}

/** Links each candidate to its best predecessor, and returns the node that the best path ends at. */
// @inline
function findBestEnd(trellis: Trellis, quantizer: Quantizer, block: usize): Node {
  const lengths = trellis.lengths;
  const start = trellis.nodes;
  let bestEnd = nodeAt(start);
  let bestEndCost: f32 = 0;
  let pointer = start;
  for (let kept = load<u64>(block, KEPT); kept !== 0; kept &= kept - 1) {
    pointer += NODE_BYTES;
    const k = ctz(kept) as u32;
    const level = levelAt(block, quantizer, k);
    const size = sizeOf(level);
    let least = f32.MAX_VALUE;
    let previous = start;
    for (let earlier = max(start, pointer - LOOK_BACK * NODE_BYTES); earlier < pointer; earlier += NODE_BYTES) {
      const run = k - nodeAt(earlier).k - 1;
      const skips = ((run >> 4) as f32) * load<f32>(lengths, SIXTEEN_ZEROS * 4);
      const cost = nodeAt(earlier).cost + skips + load<f32>(lengths + symbolOf(run, size) * 4);
      if (cost < least) {
        least = cost;
        previous = earlier;
      }
    }
    // Costs count from dropping everything: x^2 of error becomes (x - level)^2.
    const exact = (stepsAt(block, quantizer, k) as f32) / (ONE as f32);
    const saved = (level as f32) * (2 * exact - (level as f32)) * load<f32>(trellis.weights + k * 4);
    const node = nodeAt(pointer);
    node.cost = least + (size as f32) - saved;
    node.k = k;
    node.size = size;
    node.previous = nodeAt(previous);
    if (node.cost < bestEndCost) {
      bestEndCost = node.cost;
      bestEnd = node;
    }
  }
  return bestEnd;
}

/** Drops the kept coefficients that are not worth their bits, in each block up to `end`. */
export function prune(quantizer: Quantizer, block: usize, end: usize): void {
  const trellis = changetype<Trellis>(quantizer.trellis);
  estimateLengths(trellis);
  for (; block < end; block += BLOCK_BYTES) {
    let kept: u64 = 0;
    for (let node = findBestEnd(trellis, quantizer, block); node.k !== 0; node = node.previous) {
      const run = node.k - node.previous.k - 1;
      kept |= (1 as u64) << node.k;
      bump(trellis.counts, symbolOf(run, node.size), 1);
      bump(trellis.counts, SIXTEEN_ZEROS, run >> 4);
    }
    bump(trellis.counts, END_OF_BLOCK, 1);
    store<u64>(block, kept, KEPT);
  }
}
