// Packs rows and filters them.
import { allocate, create } from "../../memory";
import { FilterChooser } from "./choose-filter";
import { packChannels, packSamples } from "./pack";
import { AVERAGE, NONE, PAETH, residuals, SUB, UP } from "./predictors";

@unmanaged
class RowFilter {
  /** Two packed rows, which swap. Zeroes lie before each. */
  row: usize;
  above: usize;
  width: usize;
  rowBytes: usize;
  channels: usize;
  depth: u32;
  table: usize;
  filters: bool;
  chooser: FilterChooser;
}

/** Filters are judged on one vector in every `sampling`. */
export function createRowFilter(width: usize, sampling: usize): usize {
  const filter = create<RowFilter>();
  filter.chooser = FilterChooser.create(sampling);
  filter.row = allocate(width * 4);
  filter.above = allocate(width * 4);
  filter.width = width;
  return changetype<usize>(filter);
}

/**
 * Begins a picture. With one channel its rows are bytes, which go through `table` if there is one, and otherwise
 * they are RGBA. Without `filters`, rows are left as they are, which is best for a palette's indices.
 */
export function startRowFilter(state: usize, channels: usize, depth: u32, table: usize, filters: bool): void {
  const filter = changetype<RowFilter>(state);
  filter.channels = channels;
  filter.depth = depth;
  filter.table = table;
  filter.filters = filters;
  filter.chooser.start();
  filter.rowBytes = (filter.width * channels * depth + 7) >> 3;
  memory.fill(filter.above, 0, filter.rowBytes);
}

/** Writes each row after its filter's byte, and up to a vector past the last. */
export function filterRows(state: usize, to: usize, from: usize, stride: usize, rows: usize): void {
  const filter = changetype<RowFilter>(state);
  const bytes = filter.rowBytes;
  const back = filter.channels;
  for (; rows > 0; rows--, from += stride, to += bytes + 1) {
    const row = filter.row;
    const above = filter.above;
    if (filter.table) packSamples(row, from, filter.width, filter.table, filter.depth);
    else if (back == 2 || back == 3) packChannels(row, from, filter.width, back);
    else memory.copy(row, from, bytes);
    v128.store(row + bytes, i32x4.splat(0));
    v128.store(above + bytes, i32x4.splat(0));
    const choice = filter.filters ? filter.chooser.choose(row, above, bytes, back) : NONE;
    store<u8>(to, choice);
    apply(choice, to + 1, row, above, bytes, back);
    filter.row = above;
    filter.above = row;
  }
}

// @inline
function applyOne(choice: u32, to: usize, row: usize, above: usize, bytes: usize, back: usize): void {
  for (let x: usize = 0; x < bytes; x += 16) v128.store(to + x, residuals(choice, row + x, above + x, back));
}

function apply(choice: u32, to: usize, row: usize, above: usize, bytes: usize, back: usize): void {
  if (choice == NONE) memory.copy(to, row, bytes);
  else if (choice == SUB) applyOne(SUB, to, row, above, bytes, back);
  else if (choice == UP) applyOne(UP, to, row, above, bytes, back);
  else if (choice == AVERAGE) applyOne(AVERAGE, to, row, above, bytes, back);
  else applyOne(PAETH, to, row, above, bytes, back);
}
