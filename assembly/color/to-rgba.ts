// One row of planes to one row of RGBA, 16 pixels at a time.
import { zipHigh8, zipHigh16, zipLow8, zipLow16 } from "../lanes";

// JFIF's factors, less their whole parts, so that each product fits a 16-bit lane.
const RED_FROM_CR: i16 = 103; // 1.402 = 1 + 103 / 256
const GREEN_FROM_CB: i16 = -88; // -0.34414 = -88 / 256
const GREEN_FROM_CR: i16 = 73; // -0.71414 = -1 + 73 / 256
const BLUE_FROM_CB: i16 = -117; // 1.772 = 2 - 117 / 512

// @inline
export function storePixels(to: usize, red: v128, green: v128, blue: v128): void {
  const opaque = i8x16.splat(-1);
  const leftRedGreen = zipLow8(red, green);
  const leftBlueAlpha = zipLow8(blue, opaque);
  const rightRedGreen = zipHigh8(red, green);
  const rightBlueAlpha = zipHigh8(blue, opaque);
  v128.store(to, zipLow16(leftRedGreen, leftBlueAlpha));
  v128.store(to, zipHigh16(leftRedGreen, leftBlueAlpha), 16);
  v128.store(to, zipLow16(rightRedGreen, rightBlueAlpha), 32);
  v128.store(to, zipHigh16(rightRedGreen, rightBlueAlpha), 48);
}

// @inline
function loadChroma(from: usize): v128 {
  return i16x8.sub(v128.load8x8_u(from), i16x8.splat(128));
}

// @inline
function times(chroma: v128, factor: i16): v128 {
  return i16x8.mul(chroma, i16x8.splat(factor));
}

// @inline
function descale(products: v128, bits: i32): v128 {
  return i16x8.shr_s(i16x8.add(products, i16x8.splat((<i16>1) << (<i16>(bits - 1)))), bits);
}

// @inline
function redOffset(cr: v128): v128 {
  return i16x8.add(cr, descale(times(cr, RED_FROM_CR), 8));
}

// @inline
function greenOffset(cb: v128, cr: v128): v128 {
  return i16x8.sub(descale(i16x8.add(times(cb, GREEN_FROM_CB), times(cr, GREEN_FROM_CR)), 8), cr);
}

// @inline
function blueOffset(cb: v128): v128 {
  return i16x8.add(i16x8.add(cb, cb), descale(times(cb, BLUE_FROM_CB), 9));
}

// @inline
function channel(luma: usize, leftOffset: v128, rightOffset: v128): v128 {
  const left = i16x8.add(v128.load8x8_u(luma), leftOffset);
  return i8x16.narrow_i16x8_u(left, i16x8.add(v128.load8x8_u(luma, 8), rightOffset));
}

// @inline
function channelFromHalf(luma: usize, offset: v128): v128 {
  return channel(luma, zipLow16(offset, offset), zipHigh16(offset, offset));
}

export function yccToRgba(to: usize, luma: usize, blue: usize, red: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 16) {
    const leftCb = loadChroma(blue + x);
    const leftCr = loadChroma(red + x);
    const rightCb = loadChroma(blue + x + 8);
    const rightCr = loadChroma(red + x + 8);
    storePixels(
      to + (x << 2),
      channel(luma + x, redOffset(leftCr), redOffset(rightCr)),
      channel(luma + x, greenOffset(leftCb, leftCr), greenOffset(rightCb, rightCr)),
      channel(luma + x, blueOffset(leftCb), blueOffset(rightCb)),
    );
  }
}

/** Each chroma sample serves two pixels as it is. */
export function halfChromaToRgba(to: usize, luma: usize, blue: usize, red: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 16) {
    const cb = loadChroma(blue + (x >> 1));
    const cr = loadChroma(red + (x >> 1));
    storePixels(
      to + (x << 2),
      channelFromHalf(luma + x, redOffset(cr)),
      channelFromHalf(luma + x, greenOffset(cb, cr)),
      channelFromHalf(luma + x, blueOffset(cb)),
    );
  }
}

export function rgbToRgba(to: usize, red: usize, green: usize, blue: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 16) {
    storePixels(to + (x << 2), v128.load(red + x), v128.load(green + x), v128.load(blue + x));
  }
}
