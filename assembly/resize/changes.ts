// Screenshots and drawings are mostly columns that stay the same from row to row. Weights add up to exactly 1, so there
// an output row is exactly the one above it. Each input row has, for each block of it, the row at which that last changed.

export const BLOCK_BYTES: usize = 64;

// @inline
function differenceAt(a: usize, b: usize, offset: usize): v128 {
  return v128.xor(v128.load(a + offset), v128.load(b + offset));
}

// @inline
function blocksDiffer(a: usize, b: usize): bool {
  const left = v128.or(differenceAt(a, b, 0), differenceAt(a, b, 16));
  const right = v128.or(differenceAt(a, b, 32), differenceAt(a, b, 48));
  return v128.any_true(v128.or(left, right));
}

/** Works out the changes of row `y` from those of the row above. Both rows have their changes after `blocks` blocks. */
export function noteChanges(row: usize, above: usize, blocks: usize, y: i32): void {
  const changes = blocks * BLOCK_BYTES;
  for (let block: usize = 0; block < blocks; block++) {
    const differs = blocksDiffer(row + block * BLOCK_BYTES, above + block * BLOCK_BYTES);
    store<i32>(row + changes + block * 4, select(y, load<i32>(above + changes + block * 4), differs || y == 0));
  }
}

/** Whether a block is not the same in all the rows from `since` down to `row`. */
// @inline
export function hasChanged(row: usize, blocks: usize, block: usize, since: i32): bool {
  return load<i32>(row + blocks * BLOCK_BYTES + block * 4) > since;
}
