// The loop filters (RFC 6386, section 15). A tile's rows or columns are laid out as lines of 16 samples, after four
// lines of its neighbour's, so one routine filters every edge. Across an edge the lines are p3 p2 p1 p0 | q0 q1 q2 q3.
import { distance } from "../lanes";
import { BLOCK, CHROMA_START, groupStep, groupToLines, linesToGroup } from "../tile";

const GROUP_LINES: u32 = 4 * BLOCK;
export const FILTER_LINES: u32 = 5 * GROUP_LINES;

@unmanaged
export class LoopFilter {
  /** The largest step that is smoothed at a macroblock's edge, at a subblock's, and beside either. */
  outerLimit: v128;
  innerLimit: v128;
  interiorLimit: v128;
  /** Past this, an edge has "high variance", and only the samples next to it change. */
  varianceLimit: v128;
  isSimple: bool;
  sharpness: i32;
  lines: usize;

  /** Section 15.4. */
  setLevel(level: i32): void {
    const sharpness = this.sharpness;
    const interior = max(sharpness ? min(level >> (sharpness > 4 ? 2 : 1), 9 - sharpness) : level, 1);
    this.outerLimit = i8x16.splat(<i8>(2 * level + interior + 4));
    this.innerLimit = i8x16.splat(<i8>(2 * level + interior));
    this.interiorLimit = i8x16.splat(<i8>interior);
    this.varianceLimit = i8x16.splat(<i8>(<i32>(level >= 40) + <i32>(level >= 15)));
  }
}

// @inline
function isWithin(values: v128, limit: v128): v128 {
  return i8x16.eq(i8x16.min_u(values, limit), values);
}

/** From unsigned samples to signed ones, or back. */
// @inline
function flip(samples: v128): v128 {
  return v128.xor(samples, i8x16.splat(-128));
}

/** Moves the lines on either side of an edge, `depth` lines from it, towards each other. */
// @inline
function pull(edge: usize, depth: u32, p: v128, q: v128, pAmount: v128, qAmount: v128): void {
  v128.store(edge - (depth + 1) * BLOCK, flip(i8x16.add_sat_s(p, pAmount)));
  v128.store(edge + depth * BLOCK, flip(i8x16.sub_sat_s(q, qAmount)));
}

/** (step + bias) >> 3. */
// @inline
function eighth(step: v128, bias: i8): v128 {
  return i8x16.shr_s(i8x16.add_sat_s(step, i8x16.splat(bias)), 3);
}

/** (value + 63) >> 7, from two halves of 16-bit lanes. */
// @inline
function share(low: v128, high: v128): v128 {
  const bias = i16x8.splat(63);
  return i8x16.narrow_i16x8_s(i16x8.shr_s(i16x8.add(low, bias), 7), i16x8.shr_s(i16x8.add(high, bias), 7));
}

/** start + 3 * (q0 - p0), clamped. */
// @inline
function stepAcross(start: v128, p0: v128, q0: v128): v128 {
  const rise = i8x16.sub_sat_s(q0, p0);
  return i8x16.add_sat_s(i8x16.add_sat_s(i8x16.add_sat_s(start, rise), rise), rise);
}

/** `edge` is where line q0 is. */
// @inline
function filterEdge(filter: LoopFilter, edge: usize, isOuter: bool): void {
  let p1 = v128.load(edge - 2 * BLOCK);
  let p0 = v128.load(edge - BLOCK);
  let q0 = v128.load(edge);
  let q1 = v128.load(edge, BLOCK);
  const near = distance(p0, q0);
  const jump = i8x16.add_sat_u(i8x16.add_sat_u(near, near), i8x16.shr_u(distance(p1, q1), 1));
  let applies = isWithin(jump, isOuter ? filter.outerLimit : filter.innerLimit);
  const p2 = v128.load(edge - 3 * BLOCK);
  const q2 = v128.load(edge, 2 * BLOCK);
  // The simple filter is what the normal one does where variance is high.
  let isCalm = i8x16.splat(0);
  if (!filter.isSimple) {
    const variance = i8x16.max_u(distance(p1, p0), distance(q1, q0));
    const before = i8x16.max_u(distance(v128.load(edge - 4 * BLOCK), p2), distance(p2, p1));
    const after = i8x16.max_u(distance(v128.load(edge, 3 * BLOCK), q2), distance(q2, q1));
    applies = v128.and(applies, isWithin(i8x16.max_u(variance, i8x16.max_u(before, after)), filter.interiorLimit));
    isCalm = isWithin(variance, filter.varianceLimit);
  }
  p1 = flip(p1);
  p0 = flip(p0);
  q0 = flip(q0);
  q1 = flip(q1);
  const outerTaps = i8x16.sub_sat_s(p1, q1);

  if (!isOuter) {
    const step = v128.and(stepAcross(v128.andnot(outerTaps, isCalm), p0, q0), applies);
    const amount = eighth(step, 4);
    pull(edge, 0, p0, q0, eighth(step, 3), amount);
    const half = v128.and(i8x16.sub(i8x16.avgr_u(flip(amount), i8x16.splat(0)), i8x16.splat(64)), isCalm);
    pull(edge, 1, p1, q1, half, half);
    return;
  }

  // Each lane is either sharp or calm, and the other's amounts come to zero.
  const step = v128.and(stepAcross(outerTaps, p0, q0), applies);
  const sharp = v128.andnot(step, isCalm);
  const calm = v128.and(step, isCalm);
  const low = i16x8.mul(i16x8.extend_low_i8x16_s(calm), i16x8.splat(9));
  const high = i16x8.mul(i16x8.extend_high_i8x16_s(calm), i16x8.splat(9));
  const far = share(low, high);
  const middle = share(i16x8.add(low, low), i16x8.add(high, high));
  const nearest = share(i16x8.add(i16x8.add(low, low), low), i16x8.add(i16x8.add(high, high), high));
  pull(edge, 0, p0, q0, v128.or(nearest, eighth(sharp, 3)), v128.or(nearest, eighth(sharp, 4)));
  pull(edge, 1, p1, q1, middle, middle);
  pull(edge, 2, flip(p2), flip(q2), far, far);
}

function filterLines(filter: LoopFilter, hasOuter: bool, groups: u32): void {
  const first = filter.lines + GROUP_LINES;
  if (hasOuter) filterEdge(filter, first, true);
  for (let group: u32 = 1; group < groups; group++) filterEdge(filter, first + group * GROUP_LINES, false);
}

// @inline
function filterPlane(
  filter: LoopFilter,
  tile: usize,
  neighbor: usize,
  hasInner: bool,
  chroma: bool,
  columns: bool,
): void {
  const lines = filter.lines;
  const step = groupStep(chroma, columns);
  const allGroups: u32 = chroma ? 2 : 4;
  const groups = hasInner ? allGroups : 1;
  const start: u32 = chroma ? CHROMA_START : 0;
  const before = neighbor + start + (allGroups - 1) * step;
  if (neighbor) groupToLines(before, lines, chroma, columns);
  for (let group: u32 = 0; group < groups; group++) {
    groupToLines(tile + start + group * step, lines + (group + 1) * GROUP_LINES, chroma, columns);
  }
  filterLines(filter, neighbor != 0, groups);
  if (neighbor) linesToGroup(lines, before, chroma, columns);
  for (let group: u32 = 0; group < groups; group++) {
    linesToGroup(lines + (group + 1) * GROUP_LINES, tile + start + group * step, chroma, columns);
  }
}

/** `left` and `above` are the neighbouring tiles, or 0 at the frame's sides. */
export function filterTile(filter: LoopFilter, tile: usize, left: usize, above: usize, hasInner: bool): void {
  filterPlane(filter, tile, left, hasInner, false, true);
  if (!filter.isSimple) filterPlane(filter, tile, left, hasInner, true, true);
  filterPlane(filter, tile, above, hasInner, false, false);
  if (!filter.isSimple) filterPlane(filter, tile, above, hasInner, true, false);
}
