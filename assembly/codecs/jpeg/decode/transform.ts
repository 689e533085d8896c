// The inverse DCT, at any size from 1 by 1 to 8 by 8: an N-point transform of a block's lowest N frequencies gives the
// block at N/8 scale. Both passes are sums of products by cosines, which the component holds as data.
//
// Coefficients are in sixteenths and cosines in 65536ths, so the top half of each sum is in sixteenths again.
import { Component, FRACTION_BITS } from "./component";

/** Added to the DC coefficient: half a level, to round, and a little for what the passes cut off. */
const ROUNDING: i16 = 72;
const TO_LEVELS = 16 + FRACTION_BITS;

// @inline
function dequantize(block: usize, quantizers: usize, offset: usize): v128 {
  return i16x8.mul(v128.load(block + offset), v128.load(quantizers + offset));
}

// @inline
function round(firstRow: v128): v128 {
  return i16x8.add(firstRow, i16x8(ROUNDING, 0, 0, 0, 0, 0, 0, 0));
}

// @inline
function sumOfProducts(a: v128, b: v128, cosines: usize): v128 {
  return i32x4.add(i32x4.dot_i16x8_s(a, v128.load(cosines)), i32x4.dot_i16x8_s(b, v128.load(cosines + 16)));
}

/** Four samples of a row, from the four coefficients in the low half of `row`. */
// @inline
function acrossLow(row: v128, cosines: usize): v128 {
  return sumOfProducts(v128.shuffle<i32>(row, row, 0, 0, 0, 0), v128.shuffle<i32>(row, row, 1, 1, 1, 1), cosines);
}

// @inline
function acrossHigh(row: v128, cosines: usize): v128 {
  return sumOfProducts(v128.shuffle<i32>(row, row, 2, 2, 2, 2), v128.shuffle<i32>(row, row, 3, 3, 3, 3), cosines);
}

/** The top halves of two rows of sums, in turn: a0 b0 a1 b1 a2 b2 a3 b3. */
// @inline
function pairUp(a: v128, b: v128): v128 {
  return v128.shuffle<i16>(i32x4.shr_u(a, 16), b, 0, 9, 2, 11, 4, 13, 6, 15);
}

/** Sixteen sums, as bytes from 0 to 255. */
// @inline
function toSamples(a: v128, b: v128, c: v128, d: v128): v128 {
  const low = i16x8.narrow_i32x4_s(i32x4.shr_s(a, TO_LEVELS), i32x4.shr_s(b, TO_LEVELS));
  const high = i16x8.narrow_i32x4_s(i32x4.shr_s(c, TO_LEVELS), i32x4.shr_s(d, TO_LEVELS));
  return v128.xor(i8x16.narrow_i16x8_s(low, high), i8x16.splat(-128));
}

/** Writes 4 by 4 samples, whatever the size. */
// @inline
function transformSmall(block: usize, quantizers: usize, across: usize, down: usize, to: usize, stride: usize): void {
  const upper = round(dequantize(block, quantizers, 0));
  const lower = dequantize(block, quantizers, 16);
  const rows01 = pairUp(acrossLow(upper, across), acrossHigh(upper, across));
  const rows23 = pairUp(acrossLow(lower, across), acrossHigh(lower, across));
  const samples = toSamples(
    sumOfProducts(rows01, rows23, down),
    sumOfProducts(rows01, rows23, down + 32),
    sumOfProducts(rows01, rows23, down + 64),
    sumOfProducts(rows01, rows23, down + 96),
  );
  v128.store32_lane(to, samples, 0);
  v128.store32_lane(to + stride, samples, 1);
  v128.store32_lane(to + stride * 2, samples, 2);
  v128.store32_lane(to + stride * 3, samples, 3);
}

/**
 * Writes rows of 8 samples. Even frequencies are the same from either end and odd ones opposite, so their sum gives
 * the first four samples, and their difference the last four, backwards. `order` puts each in its place.
 */
// @inline
function transformLarge(block: usize, component: Component, order: v128, to: usize, stride: usize): void {
  const quantizers = component.quantizers;
  const across = component.across;
  let a = round(dequantize(block, quantizers, 0));
  let b = dequantize(block, quantizers, 32);
  const left02 = leftPair(a, b, across);
  const right02 = rightPair(a, b, across);
  a = dequantize(block, quantizers, 16);
  b = dequantize(block, quantizers, 48);
  const left13 = leftPair(a, b, across);
  const right13 = rightPair(a, b, across);
  a = dequantize(block, quantizers, 64);
  b = dequantize(block, quantizers, 96);
  const left46 = leftPair(a, b, across);
  const right46 = rightPair(a, b, across);
  a = dequantize(block, quantizers, 80);
  b = dequantize(block, quantizers, 112);
  const left57 = leftPair(a, b, across);
  const right57 = rightPair(a, b, across);

  let down = component.down;
  for (let bottom = to + stride * (component.rows - 1); to <= bottom; to += stride, bottom -= stride, down += 64) {
    const leftEven = sumOfProducts(left02, left46, down);
    const rightEven = sumOfProducts(right02, right46, down);
    const leftOdd = sumOfProducts(left13, left57, down + 32);
    const rightOdd = sumOfProducts(right13, right57, down + 32);
    const samples = toSamples(
      i32x4.add(leftEven, leftOdd),
      i32x4.add(rightEven, rightOdd),
      i32x4.sub(leftEven, leftOdd),
      i32x4.sub(rightEven, rightOdd),
    );
    const ordered = i8x16.swizzle(samples, order);
    v128.store64_lane(to, ordered, 0);
    v128.store64_lane(bottom, ordered, 1);
  }
}

// The compiler finds the products that these two share.
// @inline
function leftPair(a: v128, b: v128, cosines: usize): v128 {
  return pairUp(
    i32x4.add(acrossLow(a, cosines), acrossHigh(a, cosines + 32)),
    i32x4.add(acrossLow(b, cosines), acrossHigh(b, cosines + 32)),
  );
}

// @inline
function rightPair(a: v128, b: v128, cosines: usize): v128 {
  return pairUp(
    i32x4.sub(acrossLow(a, cosines), acrossHigh(a, cosines + 32)),
    i32x4.sub(acrossLow(b, cosines), acrossHigh(b, cosines + 32)),
  );
}

// @inline
function sampleOrder(columns: i32): v128 {
  const forwards = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const backwards = i8x16.add(i8x16(3, 2, 1, 0, -1, -2, -3, -4, 11, 10, 9, 8, 7, 6, 5, 4), i8x16.splat(<i8>columns));
  return v128.bitselect(forwards, backwards, i64x2.splat(0xffffffff));
}

/**
 * Turns one row of blocks into samples: `count` groups of `group` neighbours, `step` bytes apart, the first stored at
 * `from`. Up to 7 bytes past the last sample and 3 rows below it are written too.
 */
export function transformJpegBlocks(
  component: Component,
  from: usize,
  step: usize,
  count: i32,
  group: i32,
  to: usize,
  stride: usize,
): void {
  const columns = component.columns;
  const blockBytes = component.blockBytes;
  const quantizers = component.quantizers;
  const across = component.across;
  const down = component.down;
  const order = sampleOrder(columns);
  const small = component.small;
  for (from += component.headerBytes; count > 0; count--, from += step) {
    for (let i = 0, block = from; i < group; i++, block += blockBytes, to += columns) {
      if (small) transformSmall(block, quantizers, across, down, to, stride);
      else transformLarge(block, component, order, to, stride);
    }
  }
}
