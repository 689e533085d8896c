// From unfiltered rows, with four lanes for each pixel or each byte of packed pixels, to a picture's rows.

/** Each byte's first lane, in a row of its own. */
export function narrowPngRow(to: usize, from: usize, bytes: usize): void {
  for (const end = to + bytes; to < end; to += 16, from += 64) {
    const low = i16x8.narrow_i32x4_u(firstLanes(from), firstLanes(from + 16));
    const high = i16x8.narrow_i32x4_u(firstLanes(from + 32), firstLanes(from + 48));
    v128.store(to, i8x16.narrow_i16x8_u(low, high));
  }
}

// @inline
function firstLanes(at: usize): v128 {
  return i32x4.shr_u(i32x4.shl(v128.load(at), 24), 24);
}

/**
 * Looks each byte up in a table that gives all its pixels at once, in `entryBytes` of at most 32.
 * That does palettes, depths under 8, and a transparent grey.
 */
export function lookUpPngRow(to: usize, from: usize, bytes: usize, table: usize, entryBytes: usize): void {
  const end = from + bytes * 4;
  if (entryBytes == 4) {
    for (; from < end; from += 8, to += 8) {
      store<u32>(to, load<u32>(table + ((<usize>load<u8>(from)) << 2)));
      store<u32>(to, load<u32>(table + ((<usize>load<u8>(from, 4)) << 2)), 4);
    }
    return;
  }
  for (; from < end; from += 4, to += entryBytes) {
    const entry = table + load<u8>(from) * entryBytes;
    v128.store(to, v128.load(entry));
    if (entryBytes > 16) v128.store(to, v128.load(entry, 16), 16);
  }
}

/** Copies opaque pixels, making one colour transparent. At 16 bits, the samples' low bytes must match too. */
export function keyPngRow(to: usize, high: usize, low: usize, width: usize, highKey: u32, lowKey: u32): void {
  const highKeys = i32x4.splat(highKey);
  const lowKeys = i32x4.splat(lowKey);
  for (let x: usize = 0; x < width * 4; x += 16) {
    const pixels = v128.load(high + x);
    const keyed = v128.and(i32x4.eq(pixels, highKeys), i32x4.eq(v128.load(low + x), lowKeys));
    v128.store(to + x, v128.andnot(pixels, i32x4.shl(keyed, 24)));
  }
}

/** Puts a row of an interlaced pass in place. The steps are the bytes from each pixel to the next. */
export function scatterPngRow(
  to: usize,
  step: usize,
  from: usize,
  fromStep: usize,
  width: usize,
  pixelBytes: usize,
): void {
  const end = to + width * step;
  if (step == pixelBytes) memory.copy(to, from, end - to);
  else if (pixelBytes == 4) for (; to < end; to += step, from += fromStep) store<u32>(to, load<u32>(from));
  else for (; to < end; to += step, from += fromStep) store<u8>(to, load<u8>(from));
}
