// Shuffles that engines turn into one instruction each, named for what they do.

/** a0 b0 a1 b1 … a7 b7 */
// @inline
export function zipLow8(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

/** a8 b8 a9 b9 … a15 b15 */
// @inline
export function zipHigh8(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

// @inline
export function zipLow16(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

// @inline
export function zipHigh16(a: v128, b: v128): v128 {
  return i16x8.shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

// @inline
export function zipLow32(a: v128, b: v128): v128 {
  return i32x4.shuffle(a, b, 0, 4, 1, 5);
}

// @inline
export function zipHigh32(a: v128, b: v128): v128 {
  return i32x4.shuffle(a, b, 2, 6, 3, 7);
}

// @inline
export function zipLow64(a: v128, b: v128): v128 {
  return i64x2.shuffle(a, b, 0, 2);
}

// @inline
export function zipHigh64(a: v128, b: v128): v128 {
  return i64x2.shuffle(a, b, 1, 3);
}

/** Two 16-bit factors, repeated for `dot_i16x8_s`. */
// @inline
export function factorPair(first: i32, second: i32): v128 {
  return i32x4.splat((first & 0xffff) | (second << 16));
}
