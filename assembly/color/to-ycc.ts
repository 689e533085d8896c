// RGBA to JFIF's YCbCr. Four pixels split into two vectors of 16-bit lanes, r b r b … and g a g a …, so that a
// channel is two `dot`s.
import { factorPair } from "../lanes";

const BITS = 15;
const ONE = 1 << BITS;
const Y_FROM_RED = 9798;
const Y_FROM_BLUE = 3736;
const CB_FROM_RED = -5529;
const CR_FROM_BLUE = -2664;

// @inline
function redBlue(pixels: v128): v128 {
  return v128.and(pixels, i16x8.splat(0xff));
}

// @inline
function greenAlpha(pixels: v128): v128 {
  return i16x8.shr_u(pixels, 8);
}

/** Green makes the factors add up to `total`, so that grey stays exactly grey. */
// @inline
function mix(redBlues: v128, greenAlphas: v128, red: i32, blue: i32, total: i32): v128 {
  const green = i32x4.dot_i16x8_s(greenAlphas, factorPair(total - red - blue, 0));
  return i32x4.add(i32x4.dot_i16x8_s(redBlues, factorPair(red, blue)), green);
}

/** Stores eight samples. */
// @inline
function storeSamples(to: usize, left: v128, right: v128, zero: i32, bits: i32): void {
  const bias = i32x4.splat((zero << bits) + (1 << (bits - 1)));
  const words = i16x8.narrow_i32x4_s(
    i32x4.shr_s(i32x4.add(left, bias), bits),
    i32x4.shr_s(i32x4.add(right, bias), bits),
  );
  v128.store64_lane(to, i8x16.narrow_i16x8_u(words, words), 0);
}

// @inline
function lumaOf(pixels: v128): v128 {
  return mix(redBlue(pixels), greenAlpha(pixels), Y_FROM_RED, Y_FROM_BLUE, ONE);
}

// @inline
function storeChroma(blue: usize, red: usize, rb0: v128, ga0: v128, rb1: v128, ga1: v128, bits: i32): void {
  storeSamples(blue, mix(rb0, ga0, CB_FROM_RED, ONE / 2, 0), mix(rb1, ga1, CB_FROM_RED, ONE / 2, 0), 128, bits);
  storeSamples(red, mix(rb0, ga0, ONE / 2, CR_FROM_BLUE, 0), mix(rb1, ga1, ONE / 2, CR_FROM_BLUE, 0), 128, bits);
}

export function rgbaToLuma(to: usize, from: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 8, from += 32) {
    storeSamples(to + x, lumaOf(v128.load(from)), lumaOf(v128.load(from, 16)), 0, BITS);
  }
}

export function rgbaToChroma(blue: usize, red: usize, from: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 8, from += 32) {
    const left = v128.load(from);
    const right = v128.load(from, 16);
    storeChroma(blue + x, red + x, redBlue(left), greenAlpha(left), redBlue(right), greenAlpha(right), BITS);
  }
}

// @inline
function sumPairs(left: v128, right: v128): v128 {
  return i16x8.add(i32x4.shuffle(left, right, 0, 2, 4, 6), i32x4.shuffle(left, right, 1, 3, 5, 7));
}

/** The sums over four squares of 2 x 2 pixels. */
// @inline
function sumRedBlue(upper: usize, lower: usize): v128 {
  const left = i16x8.add(redBlue(v128.load(upper)), redBlue(v128.load(lower)));
  return sumPairs(left, i16x8.add(redBlue(v128.load(upper, 16)), redBlue(v128.load(lower, 16))));
}

// @inline
function sumGreenAlpha(upper: usize, lower: usize): v128 {
  const left = i16x8.add(greenAlpha(v128.load(upper)), greenAlpha(v128.load(lower)));
  return sumPairs(left, i16x8.add(greenAlpha(v128.load(upper, 16)), greenAlpha(v128.load(lower, 16))));
}

/** One row of 4:2:0 chroma from two rows of pixels. */
export function rgbaToHalfChroma(blue: usize, red: usize, upper: usize, lower: usize, width: usize): void {
  const pairs = width >> 1;
  for (let x: usize = 0; x < pairs; x += 8) {
    const above = upper + (x << 3);
    const below = lower + (x << 3);
    const rb1 = sumRedBlue(above + 32, below + 32);
    const ga1 = sumGreenAlpha(above + 32, below + 32);
    storeChroma(blue + x, red + x, sumRedBlue(above, below), sumGreenAlpha(above, below), rb1, ga1, BITS + 2);
  }
  if (width & 1) {
    const above = v128.load32_splat(upper + (pairs << 3));
    const below = v128.load32_splat(lower + (pairs << 3));
    const rb = i16x8.add(redBlue(above), redBlue(below));
    const ga = i16x8.add(greenAlpha(above), greenAlpha(below));
    storeChroma(blue + pairs, red + pairs, rb, ga, rb, ga, BITS + 1);
  }
}
