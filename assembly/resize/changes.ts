// Screenshots and drawings are mostly columns that stay the same from row to row. Weights add up to exactly 1, so there
// an output row is exactly the one above it. Each input row has, for each block of it, the row at which that last changed.

export const BLOCK_BYTES: usize = 64;

/** Copies a vector, and gives its bits that are not as they are in `above`. */
// @inline
function copyVector(to: usize, from: usize, above: usize, offset: usize): v128 {
  const bytes = v128.load(from + offset);
  const difference = v128.xor(bytes, v128.load(above + offset));
  v128.store(to + offset, bytes);
  return difference;
}

/** Copies row `y`, and works out its changes from those of the row above. Both have theirs after `blocks` blocks. */
export function copyWithChanges(row: usize, from: usize, above: usize, blocks: usize, y: i32): void {
  let change = row + blocks * BLOCK_BYTES;
  const toAbove = above - row;
  for (const end = change; row < end; row += BLOCK_BYTES, from += BLOCK_BYTES, above += BLOCK_BYTES, change += 4) {
    const left = v128.or(copyVector(row, from, above, 0), copyVector(row, from, above, 16));
    const right = v128.or(copyVector(row, from, above, 32), copyVector(row, from, above, 48));
    store<i32>(change, select(y, load<i32>(change + toAbove), v128.any_true(v128.or(left, right)) || y == 0));
  }
}

/** Whether a block is not the same in all the rows from `since` down to `row`. */
// @inline
export function hasChanged(row: usize, blocks: usize, block: usize, since: i32): bool {
  return load<i32>(row + blocks * BLOCK_BYTES + block * 4) > since;
}
