// What differs from one frame of an animation to the next. Both frames are RGBA, with the same stride.

const BLOCK_BYTES: u32 = 16 * 4;

/** The bounds of the changes so far: six i32, of which `right` and `bottom` are the last changed. */
@unmanaged
class Changes {
  left: i32;
  top: i32;
  right: i32;
  bottom: i32;
  /** Whether a changed pixel is less than opaque, so that blending could not bring it about. */
  isSeeThrough: i32;
  count: i32;
}

/** A bit for each of four pixels, up to `end`, that has changed. */
// @inline
function changedAt(current: usize, previous: usize, offset: u32, end: u32): u32 {
  const changed = i32x4.bitmask(i32x4.ne(v128.load(current + offset), v128.load(previous + offset)));
  return changed & ((1 << min<u32>((end - offset) >> 2, 4)) - 1);
}

// @inline
function opaque(pixels: v128): v128 {
  return i32x4.eq(i32x4.shr_s(pixels, 24), i32x4.splat(-1));
}

export function findChanges(
  bounds: usize,
  current: usize,
  previous: usize,
  stride: u32,
  width: u32,
  top: i32,
  rows: i32,
): void {
  const changes = changetype<Changes>(bounds);
  for (let y = top; y < top + rows; y++, current += stride, previous += stride) {
    for (let x: u32 = 0; x < width; x += 4) {
      const changed = changedAt(current, previous, x * 4, width * 4);
      if (!changed) continue;
      changes.left = min<i32>(changes.left, x + ctz(changed));
      changes.right = max<i32>(changes.right, x + 31 - clz(changed));
      changes.top = min(changes.top, y);
      changes.bottom = y;
      changes.count += popcnt(changed);
      changes.isSeeThrough |= changed & ~i32x4.bitmask(opaque(v128.load(current + x * 4)));
    }
  }
}

/**
 * Replaces up to 16 rows of `previous` with what must be blended over them: the pixels that changed, and transparency.
 * With `wholeBlocks`, a change anywhere in a block 16 wide keeps all its opaque pixels.
 */
export function isolateChanges(
  previous: usize,
  current: usize,
  stride: u32,
  width: u32,
  rows: u32,
  wholeBlocks: bool,
): void {
  for (let start: u32 = 0; start < width * 4; start += BLOCK_BYTES) {
    const end = min(start + BLOCK_BYTES, width * 4);
    let changed: u32 = 0;
    for (let row: u32 = 0; wholeBlocks && row < rows * stride && !changed; row += stride) {
      for (let offset = start; offset < end; offset += 16)
        changed |= changedAt(current + row, previous + row, offset, end);
    }
    const kept = i32x4.splat(changed ? -1 : 0);
    for (let row: u32 = 0; row < rows * stride; row += stride) {
      for (let at = row + start; at < row + end; at += 16) {
        const pixels = v128.load(current + at);
        const keep = v128.or(i32x4.ne(pixels, v128.load(previous + at)), v128.and(kept, opaque(pixels)));
        v128.store(previous + at, v128.and(pixels, keep));
      }
    }
  }
}
