// An unsharp mask: each pixel moves by `gain` times how far its luma is from its blurred luma.
import { zipHigh16, zipHigh32, zipLow16, zipLow32 } from "../lanes";

/** A difference shifted up this far still fits a lane, which leaves `gain` 8 bits of fraction. */
const DIFFERENCE_SHIFT = 7;

// @inline
function changeOf(luma: usize, blurred: usize, gain: v128): v128 {
  const difference = i16x8.sub(v128.load8x8_u(luma), v128.load8x8_u(blurred));
  return i16x8.q15mulr_sat_s(i16x8.shl(difference, DIFFERENCE_SHIFT), gain);
}

// @inline
function addTo(to: usize, from: usize, left: v128, right: v128): void {
  const sums = i16x8.add(v128.load8x8_u(from), left);
  v128.store(to, i8x16.narrow_i16x8_u(sums, i16x8.add(v128.load8x8_u(from, 8), right)));
}

/** `gain` is in 256ths. */
export function sharpenLuma(to: usize, luma: usize, blurred: usize, width: usize, gain: i16): void {
  const gains = i16x8.splat(gain);
  for (let x: usize = 0; x < width; x += 16) {
    addTo(to + x, luma + x, changeOf(luma + x, blurred + x, gains), changeOf(luma + x + 8, blurred + x + 8, gains));
  }
}

/** Four pixels, each with its change in red, green and blue, from the pairs (c, c) and (c, 0). */
// @inline
function addToPixels(to: usize, from: usize, redGreen: v128, blueAlpha: v128): void {
  addTo(to, from, zipLow32(redGreen, blueAlpha), zipHigh32(redGreen, blueAlpha));
}

export function sharpenPixels(to: usize, from: usize, luma: usize, blurred: usize, width: usize, gain: i16): void {
  const gains = i16x8.splat(gain);
  const zero = i16x8.splat(0);
  for (let x: usize = 0; x < width; x += 8, to += 32, from += 32) {
    const change = changeOf(luma + x, blurred + x, gains);
    addToPixels(to, from, zipLow16(change, change), zipLow16(change, zero));
    addToPixels(to + 16, from + 16, zipHigh16(change, change), zipHigh16(change, zero));
  }
}
