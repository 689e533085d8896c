// From a picture's rows to a PNG's. Each kernel may write a vector past the row's end.

/** Takes `channels` from RGBA: grey and alpha, or RGB. */
export function packChannels(to: usize, from: usize, width: usize, channels: usize): void {
  const lanes =
    channels == 3
      ? i8x16(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0)
      : i8x16(0, 3, 4, 7, 8, 11, 12, 15, 0, 0, 0, 0, 0, 0, 0, 0);
  const step = channels * 4;
  for (const end = from + width * 4; from < end; from += 32, to += step * 2) {
    v128.store(to, i8x16.swizzle(v128.load(from), lanes));
    v128.store(to + step, i8x16.swizzle(v128.load(from, 16), lanes));
  }
}

/** Looks each byte up in a table of 256, and packs the results at `depth` bits each, leftmost highest. */
export function packSamples(to: usize, from: usize, width: usize, table: usize, depth: u32): void {
  if (depth == 8) {
    for (let x: usize = 0; x < width;) {
      const run = v128.load8_splat(from + x);
      if (v128.any_true(v128.xor(v128.load(from + x), run))) {
        for (const end = x + 16; x < end; x++) store<u8>(to + x, load<u8>(table + load<u8>(from + x)));
      } else {
        v128.store(to + x, v128.load8_splat(table + load<u8>(from + x)));
        x += 16;
      }
    }
    return;
  }
  // Each round joins neighbours in pairs, until they fill bytes.
  packSamples(to, from, width, table, 8);
  for (; depth < 8; depth *= 2) {
    store<u8>(to + width, 0);
    width = (width + 1) >> 1;
    for (let x: usize = 0; x < width; x += 8) {
      const pairs = v128.load(to + x * 2);
      const joined = i16x8.shr_u(v128.or(i16x8.shl(pairs, 8 + depth), pairs), 8);
      v128.store64_lane(to + x, i8x16.narrow_i16x8_u(joined, joined), 0);
    }
  }
}

/** Gives 1 if any pixel is not grey, plus 2 if any is not opaque. */
export function surveyPngRows(from: usize, stride: usize, width: usize, rows: usize): i32 {
  let tint = i32x4.splat(0);
  let common = i32x4.splat(-1);
  for (; rows > 0; rows--, from += stride) {
    for (let x: usize = 0; x < width;) {
      const isWhole = x + 4 <= width;
      const pixels = isWhole ? v128.load(from + x * 4) : v128.load32_splat(from + x * 4);
      tint = v128.or(tint, v128.xor(pixels, i32x4.shr_u(pixels, 8)));
      common = v128.and(common, pixels);
      x += isWhole ? 4 : 1;
    }
  }
  return i32(v128.any_true(i32x4.shl(tint, 16))) | (i32(v128.any_true(i32x4.shr_u(v128.not(common), 24))) << 1);
}

/** Sets the byte of `levels` for each value in some rows of grey. */
export function markGrayLevels(levels: usize, from: usize, stride: usize, width: usize, rows: usize): void {
  for (; rows > 0; rows--, from += stride) {
    for (let x: usize = 0; x < width;) {
      const isRun = x + 16 <= width && !v128.any_true(v128.xor(v128.load(from + x), v128.load8_splat(from + x)));
      const next = min(x + 16, width);
      for (const end = isRun ? x + 1 : next; x < end; x++) store<u8>(levels + load<u8>(from + x), 1);
      x = next;
    }
  }
}
