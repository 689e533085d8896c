// Finds whether a picture has at most 256 colours, and which, and turns its pixels into their indices.
import { allocate, create } from "../memory";

const MOST_COLORS: u32 = 256;
const SLOT_BITS: u32 = 11;
/** A slot is a colour and then its index plus one, or zeroes. */
const SLOT_BYTES: usize = 8;

@unmanaged
class ColorSet {
  slots: usize;
  colors: usize;
  count: u32;
}

export function createColorSet(): usize {
  const set = create<ColorSet>();
  set.slots = allocate(SLOT_BYTES << SLOT_BITS);
  set.colors = allocate(MOST_COLORS * 4);
  return changetype<usize>(set);
}

export function colorSetSize(set: usize): u32 {
  return changetype<ColorSet>(set).count;
}

/** Where the colours are listed, as u32 pixels in the order that they were met. */
export function colorSetColors(set: usize): usize {
  return changetype<ColorSet>(set).colors;
}

/** The colour's index, which is `MOST_COLORS` if it is new and there is no room. */
// @inline
function indexOf(set: ColorSet, color: u32): u32 {
  let hash = (color * 0x9e3779b1) >> (32 - SLOT_BITS);
  let slot = set.slots + SLOT_BYTES * hash;
  while (load<u32>(slot, 4)) {
    if (load<u32>(slot) == color) return load<u32>(slot, 4) - 1;
    hash = (hash + 1) & ((1 << SLOT_BITS) - 1);
    slot = set.slots + SLOT_BYTES * hash;
  }
  const index = set.count;
  if (index < MOST_COLORS) {
    store<u32>(set.colors + index * 4, color);
    store<u32>(slot, color);
    store<u32>(slot, ++set.count, 4);
  }
  return index;
}

/**
 * Adds rows of 32-bit pixels to the set, and writes a byte for each at `to`: its colour's index. With a `toStride`
 * of 0, one row of scratch is enough. Returns false, and stops, at the 257th colour.
 */
export function indexColors(
  state: usize,
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: usize,
  rows: usize,
): bool {
  const set = changetype<ColorSet>(state);
  for (; rows > 0; rows--, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < width; ) {
      let index: u32 = 0;
      for (const end = min(x + 4, width); x < end; x++) {
        index = indexOf(set, load<u32>(from + x * 4));
        if (index == MOST_COLORS) return false;
        store<u8>(to + x, index);
      }
      const run = v128.load32_splat(from + x * 4 - 4);
      for (; x + 4 <= width && !v128.any_true(v128.xor(v128.load(from + x * 4), run)); x += 4) {
        store<u32>(to + x, index * 0x01010101);
      }
    }
  }
  return true;
}

/** Turns rows of indices back into pixels, in rows that follow one another with no gap. */
export function expandIndices(to: usize, from: usize, stride: usize, colors: usize, width: usize, rows: usize): void {
  for (; rows > 0; rows--, from += stride, to += width * 4) {
    for (let x: usize = 0; x < width; x += 4) {
      const indices = load<u32>(from + x);
      let pixels = v128.load32_splat(colors + (indices & 255) * 4);
      if (indices != rotl(indices, 8)) {
        pixels = v128.load32_lane(colors + ((indices >> 8) & 255) * 4, pixels, 1);
        pixels = v128.load32_lane(colors + ((indices >> 16) & 255) * 4, pixels, 2);
        pixels = v128.load32_lane(colors + (indices >> 24) * 4, pixels, 3);
      }
      v128.store(to + x * 4, pixels);
    }
  }
}
