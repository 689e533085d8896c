// Intra prediction (RFC 6386, section 12).
import { sumAcross, sumFours } from "./lanes";
import { Neighbors } from "./neighbors";
import { DC, HORIZONTAL, TRUE_MOTION, VERTICAL } from "./syntax";
import { BLOCK, CHROMA_START, turn } from "./tile";

/** Spreads four samples of a column over the four rows of a block. */
const SPREAD_ROWS = memory.data<u8>([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3], 16);

/** left + above - corner, clamped, where only one of `rise` and `fall` is above zero. */
// @inline
function slope(left: v128, rise: v128, fall: v128): v128 {
  return i8x16.sub_sat_u(i8x16.add_sat_u(left, rise), fall);
}

/** The mean of the borders that are inside the frame, for each plane in its lanes. */
// @inline
function borderMean(neighbors: Neighbors, above: v128, left: v128, chroma: bool): v128 {
  if (!(neighbors.x | neighbors.y)) return i8x16.splat(-128);
  const fours = i32x4.add(sumFours(neighbors.y ? above : left), sumFours(neighbors.x ? left : above));
  const sums = chroma ? i32x4.add(fours, v128.shuffle<u32>(fours, fours, 1, 0, 3, 2)) : sumAcross(fours);
  const mean = i32x4.shr_u(i32x4.add(sums, i32x4.splat(chroma ? 8 : 16)), chroma ? 4 : 5);
  return i8x16.shuffle(mean, mean, 0, 0, 0, 0, 0, 0, 0, 0, 8, 8, 8, 8, 8, 8, 8, 8);
}

/** Every whole mode is the "true motion" one, with one border or both made flat. */
// @inline
function predictWhole(neighbors: Neighbors, mode: u32, tile: usize, chroma: bool): void {
  const corner = chroma ? neighbors.chromaCorner : neighbors.lumaCorner;
  let above = chroma ? neighbors.above.chroma : neighbors.above.luma;
  let left = chroma ? neighbors.left.chroma : neighbors.left.luma;
  if (mode == DC) left = borderMean(neighbors, above, left, chroma);
  if (mode == VERTICAL) left = corner;
  if (mode == DC || mode == HORIZONTAL) above = corner;
  const rise = i8x16.sub_sat_u(above, corner);
  const fall = i8x16.sub_sat_u(corner, above);
  let spread = v128.load(SPREAD_ROWS);
  for (let row: u32 = 0; row < 4; row++, spread = i8x16.add(spread, i8x16.splat(4))) {
    const side = i8x16.swizzle(left, spread);
    const to = tile + (chroma ? CHROMA_START + row * 2 * BLOCK : row * 4 * BLOCK);
    if (!chroma || row < 2) {
      v128.store(to, slope(side, v128.shuffle<u32>(rise, rise, 0, 0, 0, 0), v128.shuffle<u32>(fall, fall, 0, 0, 0, 0)));
      v128.store(
        to + BLOCK,
        slope(side, v128.shuffle<u32>(rise, rise, 1, 1, 1, 1), v128.shuffle<u32>(fall, fall, 1, 1, 1, 1)),
      );
    }
    if (!chroma || row >= 2) {
      const half = chroma ? to : to + 2 * BLOCK;
      v128.store(
        half,
        slope(side, v128.shuffle<u32>(rise, rise, 2, 2, 2, 2), v128.shuffle<u32>(fall, fall, 2, 2, 2, 2)),
      );
      v128.store(
        half + BLOCK,
        slope(side, v128.shuffle<u32>(rise, rise, 3, 3, 3, 3), v128.shuffle<u32>(fall, fall, 3, 3, 3, 3)),
      );
    }
  }
}

export function predictLuma(neighbors: Neighbors, mode: u32, tile: usize): void {
  predictWhole(neighbors, mode, tile, false);
}

export function predictChroma(neighbors: Neighbors, mode: u32, tile: usize): void {
  predictWhole(neighbors, mode, tile, true);
}

// `Neighbors.edges` has a line for each row of subblocks: the corner, the 16 samples above, and the 4 after them.
// Then come the 16 samples to the left of whichever subblock is next in each row.
const LINE: u32 = 32;
const ABOVE: u32 = 8;
const SIDES: u32 = 5 * LINE;

export function startSubblocks(neighbors: Neighbors): void {
  const edges = neighbors.edges;
  const aboveRight = neighbors.aboveRight();
  v128.store(edges, neighbors.left.luma, SIDES);
  v128.store(edges, neighbors.above.luma, ABOVE);
  store<u8>(edges, i8x16.extract_lane_u(neighbors.lumaCorner, 0), ABOVE - 1);
  for (let row: u32 = 0; row < 4; row++) {
    store<u32>(edges + row * LINE, aboveRight, ABOVE + 16);
    store<u8>(edges + row * LINE, load<u8>(edges + row * 4, SIDES + 3), LINE + ABOVE - 1);
  }
}

/** A subblock's edge: lanes 0 to 3 go down its left, 4 is the corner, and 5 to 12 lie above. */
// @inline
export function subblockEdge(edges: usize, block: u32): v128 {
  const above = v128.load(edges + (block >> 2) * LINE + (block & 3) * 4, ABOVE - 5);
  return v128.load32_lane(edges + (block & 12), above, 0, SIDES);
}

/** Makes a finished subblock part of the edges of those that follow. */
// @inline
export function keepSubblock(edges: usize, block: u32, samples: v128): void {
  v128.store32_lane(edges + (block >> 2) * LINE + (block & 3) * 4, samples, 3, LINE + ABOVE);
  v128.store32_lane(edges + (block & 12), turn(samples, true), 3, SIDES);
}

// The edge as one path, up the left and along the top, with the sample before each and the sample after.
// Its ends repeat, and lane 13 is the bottom left sample alone.
const PATH = memory.data<u8>([3, 2, 1, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 3, 3, 3], 16);
const BEFORE = memory.data<u8>([3, 3, 2, 1, 0, 4, 5, 6, 7, 8, 9, 10, 11, 3, 3, 3], 16);
const AFTER = memory.data<u8>([2, 1, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12, 12, 3, 3, 3], 16);
const ABOVE_ROWS = memory.data<u8>([5, 6, 7, 8, 5, 6, 7, 8, 5, 6, 7, 8, 5, 6, 7, 8], 16);
const CORNER = memory.data<u8>([4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4], 16);
const NEAREST_TWICE = memory.data<u8>([0, 1, 2, 3, 5, 6, 7, 8, 0, 1, 2, 3, 5, 6, 7, 8], 16);

/** Where each sample of each direction comes from: lane n of the smoothed path, or as 16 + n, of the midpoints. */
// biome-ignore format: a block for each mode
const DIRECTIONS = memory.data<u8>([
   5,  6,  7,  8,   5,  6,  7,  8,   5,  6,  7,  8,   5,  6,  7,  8, // vertical
   3,  3,  3,  3,   2,  2,  2,  2,   1,  1,  1,  1,   0,  0,  0,  0, // horizontal
   6,  7,  8,  9,   7,  8,  9, 10,   8,  9, 10, 11,   9, 10, 11, 12, // left and down
   4,  5,  6,  7,   3,  4,  5,  6,   2,  3,  4,  5,   1,  2,  3,  4, // right and down
  20, 21, 22, 23,   4,  5,  6,  7,   3, 20, 21, 22,   2,  4,  5,  6, // vertical, right
  21, 22, 23, 24,   6,  7,  8,  9,  22, 23, 24, 10,   7,  8,  9, 11, // vertical, left
  19,  4,  5,  6,  18,  3, 19,  4,  17,  2, 18,  3,  16,  1, 17,  2, // horizontal, down
  18,  2, 17,  1,  17,  1, 16,  0,  16,  0, 13, 13,  13, 13, 13, 13, // horizontal, up
], 16);

/** (before + 2 * sample + after + 2) >> 2, along the path. */
// @inline
export function smoothedPath(edge: v128): v128 {
  const before = i8x16.swizzle(edge, v128.load(BEFORE));
  const after = i8x16.swizzle(edge, v128.load(AFTER));
  const roundedDown = i8x16.sub(i8x16.avgr_u(before, after), v128.and(v128.xor(before, after), i8x16.splat(1)));
  return i8x16.avgr_u(roundedDown, i8x16.swizzle(edge, v128.load(PATH)));
}

// @inline
export function pathMidpoints(edge: v128): v128 {
  return i8x16.avgr_u(i8x16.swizzle(edge, v128.load(PATH)), i8x16.swizzle(edge, v128.load(AFTER)));
}

/** For the directions that need no midpoints. */
// @inline
export function predictStraight(smoothed: v128, mode: u32): v128 {
  return i8x16.swizzle(smoothed, v128.load(DIRECTIONS + (mode - VERTICAL) * BLOCK));
}

// @inline
export function predictDirection(smoothed: v128, midpoints: v128, mode: u32): v128 {
  const lanes = i8x16.sub(v128.load(DIRECTIONS + (mode - VERTICAL) * BLOCK), i8x16.splat(16));
  return v128.or(predictStraight(smoothed, mode), i8x16.swizzle(midpoints, lanes));
}

// @inline
export function predictMean(edge: v128): v128 {
  const fours = sumFours(i8x16.swizzle(edge, v128.load(NEAREST_TWICE)));
  const sum = i32x4.add(fours, v128.shuffle<u32>(fours, fours, 1, 0, 3, 2));
  return i8x16.swizzle(i32x4.shr_u(i32x4.add(sum, i32x4.splat(4)), 3), i8x16.splat(0));
}

// @inline
export function predictTrueMotion(edge: v128): v128 {
  const above = i8x16.swizzle(edge, v128.load(ABOVE_ROWS));
  const corner = i8x16.swizzle(edge, v128.load(CORNER));
  const left = i8x16.swizzle(edge, v128.load(SPREAD_ROWS));
  return slope(left, i8x16.sub_sat_u(above, corner), i8x16.sub_sat_u(corner, above));
}

// @inline
export function predictSubblock(edge: v128, mode: u32): v128 {
  if (mode == DC) return predictMean(edge);
  if (mode == TRUE_MOTION) return predictTrueMotion(edge);
  return predictDirection(smoothedPath(edge), pathMidpoints(edge), mode);
}
