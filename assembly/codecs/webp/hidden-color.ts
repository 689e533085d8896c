// Lossy WebP codes a colour for every pixel, even where alpha hides it. This picks the colours that cost least.

const BLOCK: i32 = 8;
const NONE_VISIBLE: u32 = u32.MAX_VALUE;

/** The mean colour, weighted by alpha, of a square and the pixels that border it. Its own alpha is 0. */
function meanAround(pixels: usize, stride: i32, width: i32, height: i32, left: i32, top: i32, side: i32): u32 {
  let sums = i32x4.splat(0);
  let weight: u32 = 0;
  for (let y = max(top - 1, 0); y < min(top + side + 1, height); y++) {
    for (let x = max(left - 1, 0); x < min(left + side + 1, width); x++) {
      const at = pixels + y * stride + x * 4;
      const alpha = <u32>load<u8>(at, 3);
      if (!alpha) continue;
      sums = i32x4.add(sums, i32x4.extmul_low_i16x8_u(v128.load8x8_u(at), i16x8.splat(<i16>alpha)));
      weight += alpha;
    }
  }
  if (!weight) return NONE_VISIBLE;
  const red = <u32>i32x4.extract_lane(sums, 0) / weight;
  const green = <u32>i32x4.extract_lane(sums, 1) / weight;
  return red | (green << 8) | ((<u32>i32x4.extract_lane(sums, 2) / weight) << 16);
}

// @inline
function hasHidden(row: usize, stride: i32, rows: i32): bool {
  let least = i8x16.splat(-1);
  for (; rows > 0; rows--, row += stride) least = i8x16.min_u(least, i8x16.min_u(v128.load(row), v128.load(row, 16)));
  return !i32x4.all_true(i32x4.shr_u(least, 24));
}

/**
 * Recolours the fully transparent pixels in some rows of an RGBA image. Those whose chroma a visible pixel will share
 * take its colour, so nothing bleeds into an edge. The rest are flat, in `color` or the last colour met, which is returned.
 */
export function fillHiddenColor(
  pixels: usize,
  stride: i32,
  width: i32,
  height: i32,
  first: i32,
  rows: i32,
  color: u32,
): u32 {
  for (let top = first; top < first + rows; top += BLOCK) {
    const bottom = min(top + BLOCK, height);
    for (let left = 0; left < width; left += BLOCK) {
      if (!hasHidden(pixels + top * stride + left * 4, stride, bottom - top)) continue;
      const mean = meanAround(pixels, stride, width, height, left, top, BLOCK);
      if (mean != NONE_VISIBLE) color = mean;
      for (let y = top; y < bottom; y++) {
        for (let x = left; x < min(left + BLOCK, width); x++) {
          const at = pixels + y * stride + x * 4;
          if (load<u8>(at, 3)) continue;
          const near = mean == NONE_VISIBLE ? mean : meanAround(pixels, stride, width, height, x & ~1, y & ~1, 2);
          store<u32>(at, near == NONE_VISIBLE ? color : near);
        }
      }
    }
  }
  return color;
}
