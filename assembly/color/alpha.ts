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

/** Lays one row of RGBA over an opaque one. `to` may be either of them, and nothing past `width` is written. */
export function blendOverOpaque(to: usize, upper: usize, lower: usize, width: usize): void {
  const end = width << 2;
  const beyond = v128.load(to + end);
  const opaque = i32x4.splat(0xff000000);
  for (let x: usize = 0; x < end; x += 16) {
    const left = blendTwo(v128.load8x8_u(upper + x), v128.load8x8_u(lower + x));
    const right = blendTwo(v128.load8x8_u(upper + x, 8), v128.load8x8_u(lower + x, 8));
    v128.store(to + x, v128.or(i8x16.narrow_i16x8_u(left, right), opaque));
  }
  v128.store(to + end, beyond);
}

/** Multiplies the alpha of each pixel by `opacity` / 255. */
export function fadePixels(pixels: usize, count: usize, opacity: i16): void {
  const factors = i16x8.replace_lane(i16x8.replace_lane(i16x8.splat(255), 3, opacity), 7, opacity);
  for (const end = pixels + (count << 2); pixels < end; pixels += 8) {
    const faded = divideBy255(i16x8.mul(v128.load8x8_u(pixels), factors));
    v128.store64_lane(pixels, i8x16.narrow_i16x8_u(faded, faded), 0);
  }
}
