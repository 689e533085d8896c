export function fillPixelRows(to: usize, stride: usize, pixel: u32, width: usize, rows: usize): void {
  const pixels = i32x4.splat(pixel);
  for (let row: usize = 0; row < rows; row++, to += stride) {
    let x: usize = 0;
    for (; x + 4 <= width; x += 4) v128.store(to + x * 4, pixels);
    for (; x < width; x++) store<u32>(to + x * 4, pixel);
  }
}

/** Lays RGBA rows over others. Neither has its colour multiplied by alpha. */
export function blendRows(to: usize, toStride: usize, from: usize, fromStride: usize, width: usize, rows: usize): void {
  for (let row: usize = 0; row < rows; row++, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < width; x += 4) {
      const upper = v128.load(from + x * 4);
      const opaque = i32x4.shr_s(upper, 31);
      const allOrNothing = i32x4.all_true(i32x4.eq(i32x4.shr_s(upper, 24), opaque));
      if (allOrNothing && x + 4 <= width) {
        v128.store(to + x * 4, v128.bitselect(upper, v128.load(to + x * 4), opaque));
      } else {
        for (let i = x; i < min(x + 4, width); i++) blendPixel(to + i * 4, load<u32>(from + i * 4));
      }
    }
  }
}

function blendPixel(to: usize, upper: u32): void {
  const alpha = upper >> 24;
  if (alpha == 0) return;
  const lower = load<u32>(to);
  const upperWeight = <f32>(alpha * 255);
  const lowerWeight = <f32>((lower >> 24) * (255 - alpha));
  const weight = upperWeight + lowerWeight;
  const sum = f32x4.add(weighted(upper, upperWeight / weight), weighted(lower, lowerWeight / weight));
  const channels = i32x4.trunc_sat_f32x4_s(f32x4.nearest(f32x4.replace_lane(sum, 3, weight / 255)));
  const words = i16x8.narrow_i32x4_s(channels, channels);
  v128.store32_lane(to, i8x16.narrow_i16x8_u(words, words), 0);
}

// @inline
function weighted(pixel: u32, weight: f32): v128 {
  const channels = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(i32x4.splat(pixel)));
  return f32x4.mul(f32x4.convert_i32x4_s(channels), f32x4.splat(weight));
}
