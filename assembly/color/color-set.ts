// Finds whether a picture has at most 256 colours, and which, and turns its pixels into their indices.
import { allocate, create } from "../memory";

export const MOST_COLORS: u32 = 256;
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

/** The slot that has the colour, or else the empty one where it would go. */
// @inline
function slotOf(set: ColorSet, color: u32): usize {
  let hash = (color * 0x9e3779b1) >> (32 - SLOT_BITS);
  let slot = set.slots + SLOT_BYTES * hash;
  while (load<u32>(slot, 4) && load<u32>(slot) != color) {
    hash = (hash + 1) & ((1 << SLOT_BITS) - 1);
    slot = set.slots + SLOT_BYTES * hash;
  }
  return slot;
}

// @inline
export function hasColor(set: usize, color: u32): bool {
  return load<u32>(slotOf(changetype<ColorSet>(set), color), 4) != 0;
}

/** Returns the colour's index, which is `MOST_COLORS` if it is new and there is no room. */
// @inline
export function addColor(state: usize, color: u32): u32 {
  const set = changetype<ColorSet>(state);
  const slot = slotOf(set, color);
  if (load<u32>(slot, 4)) return load<u32>(slot, 4) - 1;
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
  set: usize,
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: usize,
  rows: usize,
): bool {
  for (; rows > 0; rows--, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < width;) {
      let index: u32 = 0;
      for (const end = min(x + 4, width); x < end; x++) {
        index = addColor(set, load<u32>(from + x * 4));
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
