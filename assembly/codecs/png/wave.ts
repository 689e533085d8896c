// Unfilters eight rows at once, whatever their filters. Average and Paeth must wait for the pixel to the left, so a row
// alone leaves the processor idle. Here each row runs one pixel behind the row above, and a step does a diagonal:
//
//     row 0   . . . . . . . x      `even` holds rows 0, 2, 4 and 6, and `odd` the others,
//     row 1   . . . . . . x        so the pixels above `odd` are the last step's `even`,
//     row 2   . . . . . x          and those above `even` are the last `odd`, moved up a lane.
import { AVERAGE, addPaethStep, average, PAETH, SUB, UP } from "./predictors";

export const WAVE_ROWS: usize = 8;
/** About what a step costs. */
export const WAVE_CYCLES: usize = 30;

// @inline
function gather(at: usize, step: usize): v128 {
  const low = v128.load32_lane(at + step, v128.load32_zero(at), 1);
  return v128.load32_lane(at + step * 3, v128.load32_lane(at + step * 2, low, 2), 3);
}

// @inline
function scatter(at: usize, step: usize, pixels: v128): void {
  v128.store32_lane(at, pixels, 0);
  v128.store32_lane(at + step, pixels, 1);
  v128.store32_lane(at + step * 2, pixels, 2);
  v128.store32_lane(at + step * 3, pixels, 3);
}

// @inline
function rowsWith(filters: v128, filter: u32): v128 {
  return i32x4.eq(filters, i32x4.splat(filter));
}

/** None, Sub and Up are all Paeth with some neighbours taken as 0. The masks tell which lanes use what. */
// @inline
function restore(
  residuals: v128,
  left: v128,
  above: v128,
  corner: v128,
  usesLeft: v128,
  usesAbove: v128,
  averages: v128,
): v128 {
  const usedCorner = v128.and(corner, v128.and(usesLeft, usesAbove));
  const base = i8x16.add(i8x16.add(residuals, usedCorner), v128.and(average(left, above), averages));
  return addPaethStep(base, v128.and(left, usesLeft), v128.and(above, usesAbove), usedCorner);
}

/** `filters` has a byte for each row. It runs seven pixels past each end of a row. */
export function unfilterWave(row: usize, stride: usize, width: usize, filters: u64, edgePixel: u32): void {
  const edge = i32x4.splat(edgePixel);
  const pairs = i32x4.extend_low_i16x8_u(i64x2.splat(filters));
  const evenFilters = v128.and(pairs, i32x4.splat(0xff));
  const oddFilters = i32x4.shr_u(pairs, 8);
  const evenUsesLeft = v128.or(rowsWith(evenFilters, PAETH), rowsWith(evenFilters, SUB));
  const evenUsesAbove = v128.or(rowsWith(evenFilters, PAETH), rowsWith(evenFilters, UP));
  const evenAverages = rowsWith(evenFilters, AVERAGE);
  const oddUsesLeft = v128.or(rowsWith(oddFilters, PAETH), rowsWith(oddFilters, SUB));
  const oddUsesAbove = v128.or(rowsWith(oddFilters, PAETH), rowsWith(oddFilters, UP));
  const oddAverages = rowsWith(oddFilters, AVERAGE);

  const down = stride - 4;
  const step = down * 2;
  let even = edge;
  let odd = edge;
  let evenCorner = edge;
  let oddCorner = edge;
  for (const end = row + (width + WAVE_ROWS - 1) * 4; row < end; row += 4) {
    const evenAbove = i32x4.shuffle(v128.load32_splat(row - stride), odd, 3, 4, 5, 6);
    const oddAbove = even;
    even = restore(gather(row, step), even, evenAbove, evenCorner, evenUsesLeft, evenUsesAbove, evenAverages);
    odd = restore(gather(row + down, step), odd, oddAbove, oddCorner, oddUsesLeft, oddUsesAbove, oddAverages);
    evenCorner = evenAbove;
    oddCorner = oddAbove;
    scatter(row, step, even);
    scatter(row + down, step, odd);
  }
}
