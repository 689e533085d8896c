// Adler-32 (RFC 1950, 8.2): the sum of the bytes, and the sum of those sums.

export const EMPTY_ADLER: u32 = 1;
const MODULUS: u64 = 65521;
const STEP: usize = 32;
/** After so many steps a column's sum still fits in a signed 16-bit lane. */
const MOST_BYTES: usize = 64 * STEP;

// @inline
function sumLanes(lanes: v128): u64 {
  const halves = i32x4.add(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return <u32>(i32x4.extract_lane(halves, 0) + i32x4.extract_lane(halves, 1));
}

/**
 * A byte counts in the second sum once for itself and each byte after it. That is 32 times for each later step, and
 * then by its column, so the loop only adds: the columns are weighted afterwards.
 */
export function updateAdler(adler: u32, at: usize, length: usize): u32 {
  const end = at + length;
  let first = <u64>(adler & 0xffff);
  let second = <u64>(adler >> 16);
  while (end - at >= STEP) {
    const bytes = min(MOST_BYTES, (end - at) & ~(STEP - 1));
    let total = i32x4.splat(0);
    let earlierTotals = total;
    let leftPairs = total;
    let rightPairs = total;
    let oddBytes = total;
    for (const stop = at + bytes; at < stop; at += STEP) {
      const left = v128.load(at);
      const right = v128.load(at, 16);
      const leftSums = i16x8.extadd_pairwise_i8x16_u(left);
      const rightSums = i16x8.extadd_pairwise_i8x16_u(right);
      earlierTotals = i32x4.add(earlierTotals, total);
      total = i32x4.add(total, i32x4.extadd_pairwise_i16x8_s(i16x8.add(leftSums, rightSums)));
      leftPairs = i16x8.add(leftPairs, leftSums);
      rightPairs = i16x8.add(rightPairs, rightSums);
      oddBytes = i16x8.add(oddBytes, i16x8.add(i16x8.shr_u(left, 8), i16x8.shr_u(right, 8)));
    }
    // Each pair is weighted as its even byte, which is once too often for the odd one.
    const leftWeighted = i32x4.dot_i16x8_s(leftPairs, i16x8(32, 30, 28, 26, 24, 22, 20, 18));
    const rightWeighted = i32x4.dot_i16x8_s(rightPairs, i16x8(16, 14, 12, 10, 8, 6, 4, 2));
    const weighted = i32x4.sub(i32x4.add(leftWeighted, rightWeighted), i32x4.extadd_pairwise_i16x8_s(oddBytes));
    second = (second + first * bytes + sumLanes(earlierTotals) * STEP + sumLanes(weighted)) % MODULUS;
    first = (first + sumLanes(total)) % MODULUS;
  }
  for (; at < end; at++) {
    first += load<u8>(at);
    second += first;
  }
  return <u32>(((second % MODULUS) << 16) | (first % MODULUS));
}
