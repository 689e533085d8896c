// Sums over the miniature. A pixel is one vector: its colour multiplied by its alpha, and then that alpha.
import { COLOR_BINS, FREQUENCIES, MINIATURE_SIDE } from "./constants";

const TERM_ROW_BYTES = FREQUENCIES * 16;

/** Colour is from 0 to 255, and alpha from 0 to 1. */
// @inline
function weighted(pixel: usize): v128 {
  const channels = f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(pixel))));
  const alpha = f32x4.splat(<f32>load<u8>(pixel, 3) / 255);
  return f32x4.mul(f32x4.replace_lane(channels, 3, 1), alpha);
}

// @inline
function accumulate(sum: usize, values: v128): void {
  v128.store(sum, f32x4.add(v128.load(sum), values));
}

/** Adds a row of pixels to the sums of their bins. */
export function binColors(bins: usize, row: usize): void {
  for (let pixel = row; pixel < row + MINIATURE_SIDE * 4; pixel += 4) {
    const color = load<u32>(pixel);
    const bin = ((color >> 4) & 0xf) | ((color >> 8) & 0xf0) | ((color >> 12) & 0xf00);
    accumulate(bins + <usize>bin * 16, weighted(pixel));
  }
}

/** Moves the bins that have anything in them to the front, as a mean colour and a weight each, and counts them. */
export function gatherBins(bins: usize): i32 {
  let count = 0;
  for (let bin = bins; bin < bins + COLOR_BINS * 16; bin += 16) {
    const weight = load<f32>(bin, 12);
    if (weight == 0) continue;
    const mean = f32x4.div(v128.load(bin), f32x4.splat(weight));
    v128.store(bins + <usize>count * 16, f32x4.replace_lane(mean, 3, weight));
    count++;
  }
  return count;
}

/** Adds row `y` to the lowest terms of the cosine transform. `cosines` has `FREQUENCIES` floats for each position. */
export function addCosineTerms(terms: usize, row: usize, y: usize, cosines: usize): void {
  // Four frequencies at a time, so that the sums stay in registers.
  for (let first: usize = 0; first < <usize>FREQUENCIES; first += 4) {
    let a = f32x4.splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let x: usize = 0; x < <usize>MINIATURE_SIDE; x++) {
      const pixel = weighted(row + x * 4);
      const across = cosines + (x * FREQUENCIES + first) * 4;
      a = f32x4.add(a, f32x4.mul(pixel, v128.load32_splat(across)));
      b = f32x4.add(b, f32x4.mul(pixel, v128.load32_splat(across, 4)));
      c = f32x4.add(c, f32x4.mul(pixel, v128.load32_splat(across, 8)));
      d = f32x4.add(d, f32x4.mul(pixel, v128.load32_splat(across, 12)));
    }
    for (let v: usize = 0; v < <usize>FREQUENCIES; v++) {
      const down = v128.load32_splat(cosines + (y * FREQUENCIES + v) * 4);
      const at = terms + v * TERM_ROW_BYTES + first * 16;
      accumulate(at, f32x4.mul(a, down));
      accumulate(at + 16, f32x4.mul(b, down));
      accumulate(at + 32, f32x4.mul(c, down));
      accumulate(at + 48, f32x4.mul(d, down));
    }
  }
}
