/** Whether every pixel in `bytes` of RGBA has an alpha of 255. */
export function isOpaque(from: usize, bytes: usize): bool {
  const end = from + bytes;
  let common = i32x4.splat(-1);
  for (; from + 32 <= end; from += 32) common = v128.and(common, v128.and(v128.load(from), v128.load(from, 16)));
  for (; from < end; from += 4) common = v128.and(common, v128.load32_splat(from));
  return i32x4.all_true(i32x4.ge_u(common, i32x4.splat(0xff000000)));
}

/** x / 255, rounded, for 16-bit lanes that hold a product of two bytes. */
// @inline
export function divideBy255(products: v128): v128 {
  const rounded = i16x8.add(products, i16x8.splat(128));
  return i16x8.shr_u(i16x8.add(rounded, i16x8.shr_u(rounded, 8)), 8);
}

// @inline
function blendTwo(pixels: v128, background: v128): v128 {
  const alphas = i16x8.shuffle(pixels, pixels, 3, 3, 3, 3, 7, 7, 7, 7);
  const rest = i16x8.sub(i16x8.splat(255), alphas);
  return divideBy255(i16x8.add(i16x8.mul(pixels, alphas), i16x8.mul(background, rest)));
}

/** Lays RGBA over an opaque colour, given as a little-endian pixel. */
export function flattenRows(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: usize,
  rows: i32,
  color: u32,
): void {
  const background = i16x8.extend_low_i8x16_u(i32x4.splat(color));
  const opaque = i32x4.splat(0xff000000);
  for (; rows > 0; rows--, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < width << 2; x += 16) {
      const left = blendTwo(v128.load8x8_u(from + x), background);
      const right = blendTwo(v128.load8x8_u(from + x, 8), background);
      v128.store(to + x, v128.or(i8x16.narrow_i16x8_u(left, right), opaque));
    }
  }
}
