// What the lossless reader and writer must agree on. A pixel is a u32 of ARGB, so its bytes are B, G, R, A.
import { NEARBY_CODES } from "./constants";

export const OPAQUE_BLACK: u32 = 0xff000000;

/** The order in which the code-length code's own lengths are stored. */
export const LENGTH_CODE_ORDER = memory.data<u8>([17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/** For each nearby distance code from 1, how far left and how far up. */
const NEARBY = memory.data<i8>([
  0, 1, 1, 0, 1, 1, -1, 1, 0, 2, 2, 0, 1, 2, -1, 2, 2, 1, -2, 1, 2, 2, -2, 2, 0, 3, 3, 0, 1, 3, -1, 3, 3, 1, -3, 1, 2,
  3, -2, 3, 3, 2, -3, 2, 0, 4, 4, 0, 1, 4, -1, 4, 4, 1, -4, 1, 3, 3, -3, 3, 2, 4, -2, 4, 4, 2, -4, 2, 0, 5, 3, 4, -3, 4,
  4, 3, -4, 3, 5, 0, 1, 5, -1, 5, 5, 1, -5, 1, 2, 5, -2, 5, 5, 2, -5, 2, 4, 4, -4, 4, 3, 5, -3, 5, 5, 3, -5, 3, 0, 6, 6,
  0, 1, 6, -1, 6, 6, 1, -6, 1, 2, 6, -2, 6, 6, 2, -6, 2, 4, 5, -4, 5, 5, 4, -5, 4, 3, 6, -3, 6, 6, 3, -6, 3, 0, 7, 7, 0,
  1, 7, -1, 7, 5, 5, -5, 5, 7, 1, -7, 1, 4, 6, -4, 6, 6, 4, -6, 4, 2, 7, -2, 7, 7, 2, -7, 2, 3, 7, -3, 7, 7, 3, -7, 3,
  5, 6, -5, 6, 6, 5, -6, 5, 8, 0, 4, 7, -4, 7, 7, 4, -7, 4, 8, 1, 8, 2, 6, 6, -6, 6, 8, 3, 5, 7, -5, 7, 7, 5, -7, 5, 8,
  4, 6, 7, -6, 7, 7, 6, -7, 6, 8, 5, 7, 7, -7, 7, 8, 6, 8, 7,
]);

// @inline
export function distanceOf(code: u32, width: u32): u32 {
  if (code > <u32>NEARBY_CODES) return code - NEARBY_CODES;
  const offsets = NEARBY + (code - 1) * 2;
  return max<i32>(1, <i32>load<i8>(offsets) + <i32>load<i8>(offsets, 1) * width);
}

/** Lengths and distance codes are a prefix symbol, and then this many plain bits. */
// @inline
export function extraBitsOf(prefix: u32): u32 {
  return max<i32>(0, (prefix >> 1) - 1);
}

// @inline
export function leastValueOf(prefix: u32): u32 {
  return prefix < 2 ? prefix + 1 : ((2 + (prefix & 1)) << extraBitsOf(prefix)) + 1;
}

// @inline
export function prefixOf(value: u32): u32 {
  const extraBits = 30 - clz((value - 1) | 2);
  return 2 * extraBits + ((value - 1) >> extraBits);
}

// @inline
export function tilesAcross(pixels: u32, tileBits: u32): u32 {
  return ((pixels - 1) >> tileBits) + 1;
}

/** A pixel's place in a colour cache of `32 - shift` bits. */
// @inline
export function cachePlace(pixel: u32, shift: u32): u32 {
  return (pixel * 0x1e35a7bd) >> shift;
}

// @inline
export function cachePixel(cache: usize, shift: u32, pixel: u32): void {
  store<u32>(cache + (cachePlace(pixel, shift) << 2), pixel);
}

/** Caches the pixels of a copy. Those that repeat the one before change nothing, and most copies are flat. */
// @inline
export function cachePixels(cache: usize, shift: u32, from: usize, end: usize): void {
  for (; from < end; from += 16) {
    if (!v128.any_true(v128.xor(v128.load(from), v128.load(from - 4)))) continue;
    for (let at = from; at < min(from + 16, end); at += 4) cachePixel(cache, shift, load<u32>(at));
  }
}
