// A convolution is a weighted sum of shifted rows, which is the resampler's first pass.
import { narrowSamples, narrowTranslucent } from "../resize/horizontal";
import { sumRows, sumTranslucentRows } from "../resize/vertical";

/** Copies a row of RGBA, and repeats its first and last pixels `margin` times on each side. */
export function padPixels(to: usize, from: usize, width: usize, margin: usize): void {
  memory.copy(to + (margin << 2), from, width << 2);
  for (let x: usize = 0; x < margin; x++) {
    store<u32>(to + (x << 2), load<u32>(from));
    store<u32>(to + ((margin + width + x) << 2), load<u32>(from + ((width - 1) << 2)));
  }
}

/** Convolves the colours, and takes alpha from the row `alphas`. `summed` is scratch, of two bytes a sample. */
export function convolveColors(
  to: usize,
  summed: usize,
  rows: usize,
  weights: usize,
  taps: usize,
  bytes: usize,
  bits: i32,
  bias: i32,
  alphas: usize,
): void {
  sumRows(summed, rows, weights, taps, 0, bytes, bits, bias);
  narrowSamples(to, summed, bytes);
  for (let x: usize = 0; x < bytes; x += 16) {
    v128.store(to + x, v128.bitselect(v128.load(alphas + x), v128.load(to + x), i32x4.splat(0xff000000)));
  }
}

/** Convolves alpha too, and weights colour by it. */
export function convolveTranslucent(
  to: usize,
  summed: usize,
  rows: usize,
  weights: usize,
  taps: usize,
  bytes: usize,
  bits: i32,
): void {
  sumTranslucentRows(summed, rows, weights, taps, 0, bytes, bits);
  narrowTranslucent(to, summed, bytes);
}
