// Where a viewer would look, in a small RGBA copy: at detail, at colours unlike the rest of the picture, and at skin.

const DETAIL_WEIGHT: f32 = 1;
const RARITY_WEIGHT: f32 = 0.6;
const SKIN_SCORE: f32 = 50;

// @inline
function colorAt(pixel: usize): v128 {
  const channels = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(pixel)));
  // Colour counts as far as it is seen.
  return f32x4.mul(f32x4.convert_i32x4_s(channels), f32x4.splat(<f32>load<u8>(pixel, 3) / 255));
}

// @inline
function distance(a: v128, b: v128): f32 {
  const apart = f32x4.abs(f32x4.sub(a, b));
  return (f32x4.extract_lane(apart, 0) + f32x4.extract_lane(apart, 1) + f32x4.extract_lane(apart, 2)) / 3;
}

/** Chai and Ngan's range of chroma, which holds for light and dark skin alike. */
// @inline
function isSkin(pixel: usize): bool {
  const red = <f32>load<u8>(pixel);
  const blue = <f32>load<u8>(pixel, 2);
  const luma: f32 = 0.299 * red + 0.587 * <f32>load<u8>(pixel, 1) + 0.114 * blue;
  const cb: f32 = 128 + 0.564 * (blue - luma);
  const cr: f32 = 128 + 0.713 * (red - luma);
  return cb >= 77 && cb <= 127 && cr >= 133 && cr <= 173;
}

function meanColor(pixels: usize, stride: usize, width: usize, height: usize): v128 {
  let sum = f32x4.splat(0);
  for (let y: usize = 0; y < height; y++) {
    for (let x: usize = 0; x < width; x++) sum = f32x4.add(sum, colorAt(pixels + y * stride + (x << 2)));
  }
  return f32x4.div(sum, f32x4.splat(<f32>(width * height)));
}

/** Adds up each column's interest in `columns`, and each row's in `rows`: both zeroed 32-bit floats. */
export function sumSaliency(
  columns: usize,
  rows: usize,
  pixels: usize,
  stride: usize,
  width: usize,
  height: usize,
): void {
  const mean = meanColor(pixels, stride, width, height);
  for (let y: usize = 0; y < height; y++) {
    for (let x: usize = 0; x < width; x++) {
      const pixel = pixels + y * stride + (x << 2);
      const color = colorAt(pixel);
      const across = distance(colorAt(x ? pixel - 4 : pixel), colorAt(x + 1 < width ? pixel + 4 : pixel));
      const down = distance(colorAt(y ? pixel - stride : pixel), colorAt(y + 1 < height ? pixel + stride : pixel));
      const interest =
        DETAIL_WEIGHT * (across + down) + RARITY_WEIGHT * distance(color, mean) + (isSkin(pixel) ? SKIN_SCORE : 0);
      // Squared, so that one striking thing outweighs a wide, mild texture.
      const score = interest * interest * f32x4.extract_lane(color, 3);
      store<f32>(columns + (x << 2), load<f32>(columns + (x << 2)) + score);
      store<f32>(rows + (y << 2), load<f32>(rows + (y << 2)) + score);
    }
  }
}
