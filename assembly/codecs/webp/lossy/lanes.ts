// Sums and differences of lanes.

/** Each lane's own number. */
export const LANES = memory.data<u8>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 16);

// @inline
export function distance(a: v128, b: v128): v128 {
  return v128.or(i8x16.sub_sat_u(a, b), i8x16.sub_sat_u(b, a));
}

/** The sum of four 32-bit lanes, in each of them. */
// @inline
export function sumAcross(lanes: v128): v128 {
  const pairs = i32x4.add(lanes, v128.shuffle<u32>(lanes, lanes, 2, 3, 0, 1));
  return i32x4.add(pairs, v128.shuffle<u32>(pairs, pairs, 1, 0, 3, 2));
}

/** The sum of each four bytes. */
// @inline
export function sumFours(bytes: v128): v128 {
  return i32x4.extadd_pairwise_i16x8_s(i16x8.extadd_pairwise_i8x16_u(bytes));
}
