// The 8x8 transform of Arai, Agui and Nakajima, in 16-bit lanes. It leaves each coefficient multiplied by a gain of
// its own, which quantisation divides out, and leaves the block transposed, which the zigzag order absorbs.

/** Samples are doubled, for the one bit of precision that 16-bit lanes have to spare: no value passes 26,000. */
const PRECISION_BITS: i16 = 1;
const AXIS_GAINS = memory.data<f32>([1, 1.3870399, 1.306563, 1.1758756, 1, 0.785695, 0.5411961, 0.27589938]);

// In units of 2^-15, with cN for cos(N * pi / 16).
const C4: i16 = 23170;
const C6: i16 = 12540;
const C2_MINUS_C6: i16 = 17734;
const C2_PLUS_C6_MINUS_ONE: i16 = 10045;

/** Where the transform leaves the coefficient of `row * 8 + column`. */
// @inline
export function placeOf(natural: u32): u32 {
  return (natural % 8) * 8 + natural / 8;
}

/** How many times larger than the standard's the coefficient at this place is. */
export function gainAt(place: u32): f32 {
  return f32(8 << PRECISION_BITS) * load<f32>(AXIS_GAINS + (place % 8) * 4) * load<f32>(AXIS_GAINS + (place / 8) * 4);
}

// @inline
function times(values: v128, factor: i16): v128 {
  return i16x8.q15mulr_sat_s(values, i16x8.splat(factor));
}

/** Transforms eight vectors, lane by lane, and stores the eight results. */
// biome-ignore format: one vector an argument
// @inline
function transformLanes(x0: v128, x1: v128, x2: v128, x3: v128, x4: v128, x5: v128, x6: v128, x7: v128, to: usize): void {
  const sum07 = i16x8.add(x0, x7);
  const gap07 = i16x8.sub(x0, x7);
  const sum16 = i16x8.add(x1, x6);
  const gap16 = i16x8.sub(x1, x6);
  const sum25 = i16x8.add(x2, x5);
  const gap25 = i16x8.sub(x2, x5);
  const sum34 = i16x8.add(x3, x4);
  const gap34 = i16x8.sub(x3, x4);

  const outer = i16x8.add(sum07, sum34);
  const inner = i16x8.add(sum16, sum25);
  v128.store(to, i16x8.add(outer, inner), 0);
  v128.store(to, i16x8.sub(outer, inner), 64);
  const outerGap = i16x8.sub(sum07, sum34);
  const evenTurn = times(i16x8.add(outerGap, i16x8.sub(sum16, sum25)), C4);
  v128.store(to, i16x8.add(outerGap, evenTurn), 32);
  v128.store(to, i16x8.sub(outerGap, evenTurn), 96);

  const near = i16x8.add(gap34, gap25);
  const far = i16x8.add(gap16, gap07);
  const middle = times(i16x8.add(gap25, gap16), C4);
  const shared = times(i16x8.sub(near, far), C6);
  const nearTurn = i16x8.add(times(near, C2_MINUS_C6), shared);
  const farTurn = i16x8.add(i16x8.add(times(far, C2_PLUS_C6_MINUS_ONE), far), shared);
  const above = i16x8.add(gap07, middle);
  const below = i16x8.sub(gap07, middle);
  v128.store(to, i16x8.add(above, farTurn), 16);
  v128.store(to, i16x8.sub(above, farTurn), 112);
  v128.store(to, i16x8.add(below, nearTurn), 80);
  v128.store(to, i16x8.sub(below, nearTurn), 48);
}

// @inline
function samplesAt(row: usize): v128 {
  return i16x8.shl(v128.load8x8_u(row), PRECISION_BITS);
}

// Interleaving the low or high halves of two vectors, 16, 32 or 64 bits at a time.
// @inline
function low16(a: v128, b: v128): v128 {
  return v128.shuffle<u16>(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}
// @inline
function high16(a: v128, b: v128): v128 {
  return v128.shuffle<u16>(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}
// @inline
function low32(a: v128, b: v128): v128 {
  return v128.shuffle<u32>(a, b, 0, 4, 1, 5);
}
// @inline
function high32(a: v128, b: v128): v128 {
  return v128.shuffle<u32>(a, b, 2, 6, 3, 7);
}
// @inline
function low64(a: v128, b: v128): v128 {
  return v128.shuffle<u64>(a, b, 0, 2);
}
// @inline
function high64(a: v128, b: v128): v128 {
  return v128.shuffle<u64>(a, b, 1, 3);
}

/** The first half of the transform: from 8x8 bytes to 64 i16s, a vector for each vertical frequency. */
// @inline
export function transformColumns(from: usize, stride: u32, block: usize): void {
  transformLanes(
    samplesAt(from),
    samplesAt(from + stride),
    samplesAt(from + stride * 2),
    samplesAt(from + stride * 3),
    samplesAt(from + stride * 4),
    samplesAt(from + stride * 5),
    samplesAt(from + stride * 6),
    samplesAt(from + stride * 7),
    block,
  );
}

/** The second half, in place: a vector for each horizontal frequency. */
// @inline
export function transformRows(block: usize): void {
  // Taking 128 from every sample changes only the sums.
  const row0 = i16x8.sub(v128.load(block, 0), i16x8.splat((128 * 8) << PRECISION_BITS));
  const row1 = v128.load(block, 16);
  const row2 = v128.load(block, 32);
  const row3 = v128.load(block, 48);
  const row4 = v128.load(block, 64);
  const row5 = v128.load(block, 80);
  const row6 = v128.load(block, 96);
  const row7 = v128.load(block, 112);
  // Each of these holds two columns, of the top or the bottom four rows.
  const top01 = low32(low16(row0, row1), low16(row2, row3));
  const top23 = high32(low16(row0, row1), low16(row2, row3));
  const top45 = low32(high16(row0, row1), high16(row2, row3));
  const top67 = high32(high16(row0, row1), high16(row2, row3));
  const bottom01 = low32(low16(row4, row5), low16(row6, row7));
  const bottom23 = high32(low16(row4, row5), low16(row6, row7));
  const bottom45 = low32(high16(row4, row5), high16(row6, row7));
  const bottom67 = high32(high16(row4, row5), high16(row6, row7));
  transformLanes(
    low64(top01, bottom01),
    high64(top01, bottom01),
    low64(top23, bottom23),
    high64(top23, bottom23),
    low64(top45, bottom45),
    high64(top45, bottom45),
    low64(top67, bottom67),
    high64(top67, bottom67),
    block,
  );
}
