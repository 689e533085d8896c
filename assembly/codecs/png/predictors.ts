// PNG's filters (PNG, 9.2), each of which predicts a byte from those to the left, above, and above left.

export const NONE: u32 = 0;
export const SUB: u32 = 1;
export const UP: u32 = 2;
export const AVERAGE: u32 = 3;
export const PAETH: u32 = 4;

/** Rounded down. */
// @inline
export function average(left: v128, above: v128): v128 {
  return v128.not(i8x16.avgr_u(v128.not(left), v128.not(above)));
}

/**
 * `base` plus how far Paeth's prediction lies from the corner, without leaving 8 bits. It picks the higher of the other
 * two if that is at least twice as far above the corner as the lower is below, likewise the lower, or else the corner.
 */
// @inline
export function addPaethStep(base: v128, left: v128, above: v128, corner: v128): v128 {
  const rise = i8x16.sub_sat_u(i8x16.max_u(left, above), corner);
  const fall = i8x16.sub_sat_u(corner, i8x16.min_u(left, above));
  const up = v128.and(rise, i8x16.le_u(fall, i8x16.sub_sat_u(rise, fall)));
  const down = v128.and(fall, i8x16.le_u(rise, i8x16.sub_sat_u(fall, rise)));
  return i8x16.sub(i8x16.add(base, up), down);
}

/** What a filter makes of 16 bytes. `back` is the bytes in a pixel. */
// @inline
export function residuals(filter: u32, row: usize, above: usize, back: usize): v128 {
  const value = v128.load(row);
  if (filter == NONE) return value;
  if (filter == SUB) return i8x16.sub(value, v128.load(row - back));
  if (filter == UP) return i8x16.sub(value, v128.load(above));
  if (filter == AVERAGE) return i8x16.sub(value, average(v128.load(row - back), v128.load(above)));
  const corner = v128.load(above - back);
  return i8x16.sub(value, addPaethStep(corner, v128.load(row - back), v128.load(above), corner));
}
