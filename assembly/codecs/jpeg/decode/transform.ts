// The inverse DCT, at any size from 1 by 1 to 8 by 8: an N-point transform of a block's lowest N frequencies gives the
// block at N/8 scale. Both passes are sums of products by cosines, which the component holds as data.
//
// Coefficients are in sixteenths and cosines in 65536ths, so the top half of each sum is in sixteenths again.
import { Component, FRACTION_BITS } from "./component";

/** Added to the DC coefficient: half a level, to round, and a little for what the passes cut off. */
const ROUNDING: i16 = 72;
const TO_LEVELS = 16 + FRACTION_BITS;

/** V8 builds a constant vector anew wherever it is used, but keeps one that was loaded. */
const CONSTANTS = memory.data<i16>([ROUNDING, 0, 0, 0, 0, 0, 0, 0, -0x7f80], 16);

// @inline
function dequantize(block: usize, quantizers: usize, offset: usize): v128 {
  return i16x8.mul(v128.load(block + offset), v128.load(quantizers + offset));
}

// @inline
function sumOfProducts(a: v128, b: v128, cosinesA: v128, cosinesB: v128): v128 {
  return i32x4.add(i32x4.dot_i16x8_s(a, cosinesA), i32x4.dot_i16x8_s(b, cosinesB));
}

// @inline
function weigh(a: v128, b: v128, cosines: usize, offset: usize): v128 {
  return sumOfProducts(a, b, v128.load(cosines + offset), v128.load(cosines + offset + 16));
}

/** Four samples of a row, from the four coefficients in the low half of `row`. */
// @inline
function acrossLow(row: v128, first: v128, second: v128): v128 {
  return sumOfProducts(v128.shuffle<i32>(row, row, 0, 0, 0, 0), v128.shuffle<i32>(row, row, 1, 1, 1, 1), first, second);
}

// @inline
function acrossHigh(row: v128, first: v128, second: v128): v128 {
  return sumOfProducts(v128.shuffle<i32>(row, row, 2, 2, 2, 2), v128.shuffle<i32>(row, row, 3, 3, 3, 3), first, second);
}

/** The top halves of two rows of sums, in turn: a0 b0 a1 b1 a2 b2 a3 b3. */
// @inline
function pairUp(a: v128, b: v128): v128 {
  return v128.shuffle<i16>(i32x4.shr_u(a, 16), b, 0, 9, 2, 11, 4, 13, 6, 15);
}

// @inline
function toLevels(a: v128, b: v128): v128 {
  return i16x8.narrow_i32x4_s(i32x4.shr_s(a, TO_LEVELS), i32x4.shr_s(b, TO_LEVELS));
}

/** Levels from -128 to 127, as bytes from 0 to 255. */
// @inline
function toSamples(low: v128, high: v128, signs: v128): v128 {
  return v128.xor(i8x16.narrow_i16x8_s(low, high), signs);
}

/** Writes 4 samples a row, whatever the size. `rows` is a constant, so that each caller has only the work it needs. */
// @inline
function transformSmall(
  component: Component,
  rows: i32,
  from: usize,
  step: usize,
  end: usize,
  to: usize,
  stride: usize,
): void {
  const rounding = v128.load(CONSTANTS);
  const signs = v128.load16_splat(CONSTANTS, 16);
  const first = v128.load(component.across);
  const second = v128.load(component.across, 16);
  const quantizers = component.quantizers;
  const down = component.down;
  const columns = component.columns;
  const blockBytes = component.blockBytes;
  const groupBytes = component.groupBytes;
  for (; from < end; from += step) {
    let block = from;
    do {
      const upper = i16x8.add(dequantize(block, quantizers, 0), rounding);
      const rows01 = pairUp(acrossLow(upper, first, second), acrossHigh(upper, first, second));
      let samples: v128;
      if (rows == 2) {
        const levels = toLevels(
          i32x4.dot_i16x8_s(rows01, v128.load(down)),
          i32x4.dot_i16x8_s(rows01, v128.load(down, 32)),
        );
        samples = toSamples(levels, levels, signs);
      } else {
        const lower = dequantize(block, quantizers, 16);
        const row2 = acrossLow(lower, first, second);
        const rows23 = rows == 3 ? i32x4.shr_u(row2, 16) : pairUp(row2, acrossHigh(lower, first, second));
        const third = weigh(rows01, rows23, down, 64);
        samples = toSamples(
          toLevels(weigh(rows01, rows23, down, 0), weigh(rows01, rows23, down, 32)),
          toLevels(third, rows == 3 ? third : weigh(rows01, rows23, down, 96)),
          signs,
        );
      }
      v128.store32_lane(to, samples, 0);
      v128.store32_lane(to + stride, samples, 1);
      if (rows > 2) v128.store32_lane(to + stride * 2, samples, 2);
      if (rows > 3) v128.store32_lane(to + stride * 3, samples, 3);
      to += columns;
      block += blockBytes;
    } while (block < from + groupBytes);
  }
}

// In the large transform, even frequencies are the same from either end and odd ones opposite. So their sum gives the
// first four samples, and their difference the last four, backwards.

/** Transforms two rows, and stores their left halves paired up, and then their right halves. */
// @inline
function acrossTwo(a: v128, b: v128, cosines: usize, to: usize): void {
  const even02 = v128.load(cosines);
  const even46 = v128.load(cosines, 16);
  const odd13 = v128.load(cosines, 32);
  const odd57 = v128.load(cosines, 48);
  const evenA = acrossLow(a, even02, even46);
  const oddA = acrossHigh(a, odd13, odd57);
  const evenB = acrossLow(b, even02, even46);
  const oddB = acrossHigh(b, odd13, odd57);
  v128.store(to, pairUp(i32x4.add(evenA, oddA), i32x4.add(evenB, oddB)));
  v128.store(to + 16, pairUp(i32x4.sub(evenA, oddA), i32x4.sub(evenB, oddB)));
}

/** The swizzle that puts two rows, each of four samples forwards and four backwards, in order. */
// @inline
function sampleOrder(columns: i32): v128 {
  const forwards = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const backwards = i8x16.add(i8x16(3, 2, 1, 0, -1, -2, -3, -4, 11, 10, 9, 8, 7, 6, 5, 4), i8x16.splat(<i8>columns));
  return v128.bitselect(forwards, backwards, i64x2.splat(0xffffffff));
}

/** Writes 8 samples a row, whatever the size. */
// @inline
function transformLarge(component: Component, block: usize, to: usize, stride: usize): void {
  const quantizers = component.quantizers;
  const across = component.across;
  const scratch = component.scratch;
  const top = i16x8.add(dequantize(block, quantizers, 0), v128.load(CONSTANTS));
  acrossTwo(top, dequantize(block, quantizers, 32), across, scratch);
  acrossTwo(dequantize(block, quantizers, 64), dequantize(block, quantizers, 96), across, scratch + 32);
  acrossTwo(dequantize(block, quantizers, 16), dequantize(block, quantizers, 48), across, scratch + 64);
  acrossTwo(dequantize(block, quantizers, 80), dequantize(block, quantizers, 112), across, scratch + 96);

  const left02 = v128.load(scratch);
  const right02 = v128.load(scratch, 16);
  const left46 = v128.load(scratch, 32);
  const right46 = v128.load(scratch, 48);
  const left13 = v128.load(scratch, 64);
  const right13 = v128.load(scratch, 80);
  const left57 = v128.load(scratch, 96);
  const right57 = v128.load(scratch, 112);
  const order = v128.load(scratch, 128);
  const signs = v128.load16_splat(CONSTANTS, 16);
  let down = component.down;
  let bottom = to + stride * (component.rows - 1);
  do {
    const leftEven = weigh(left02, left46, down, 0);
    const rightEven = weigh(right02, right46, down, 0);
    const leftOdd = weigh(left13, left57, down, 32);
    const rightOdd = weigh(right13, right57, down, 32);
    const upper = toLevels(i32x4.add(leftEven, leftOdd), i32x4.add(rightEven, rightOdd));
    const lower = toLevels(i32x4.sub(leftEven, leftOdd), i32x4.sub(rightEven, rightOdd));
    const samples = i8x16.swizzle(toSamples(upper, lower, signs), order);
    v128.store64_lane(to, samples, 0);
    v128.store64_lane(bottom, samples, 1);
    to += stride;
    bottom -= stride;
    down += 64;
  } while (to <= bottom);
}

/**
 * Turns one row of blocks into samples: those of `count` MCUs, `step` bytes apart, the first stored at `from`.
 * Up to 7 bytes past the last sample and one row below it are written too.
 */
export function transformJpegBlocks(
  component: Component,
  from: usize,
  step: usize,
  count: usize,
  to: usize,
  stride: usize,
): void {
  from += component.headerBytes;
  const end = from + count * step;
  if (!component.small) {
    v128.store(component.scratch, sampleOrder(component.columns), 128);
    for (; from < end; from += step) {
      for (
        let block = from;
        block < from + component.groupBytes;
        block += component.blockBytes, to += component.columns
      ) {
        transformLarge(component, block, to, stride);
      }
    }
  } else if (component.rows == 4) transformSmall(component, 4, from, step, end, to, stride);
  else if (component.rows == 3) transformSmall(component, 3, from, step, end, to, stride);
  else transformSmall(component, 2, from, step, end, to, stride);
}
