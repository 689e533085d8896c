/** Costs are in sixths of a bit. */
export const RESIDUAL_BIT: u32 = 6;

/** About what four pixels of residuals take to code, in eight 16-bit sums: it grows with their sizes, ever more slowly. */
// @inline
export function residualCost(residuals: v128): v128 {
  const sizes = i8x16.abs(residuals);
  const small = i8x16(0, 3, 6, 9, 12, 15, 17, 19, 21, 23, 25, 26, 27, 28, 29, 30);
  const large = i8x16(0, 4, 8, 11, 13, 15, 16, 17, 18, 0, 0, 0, 0, 0, 0, 0);
  const fine = i8x16.swizzle(small, i8x16.min_u(sizes, i8x16.splat(15)));
  return i16x8.extadd_pairwise_i8x16_u(i8x16.add(fine, i8x16.swizzle(large, i8x16.shr_u(sizes, 4))));
}
