// Studio range straight to RGBA. Samples may lie past black, white or full chroma, and still count towards the colour.
import { storePixels } from "../../../../color/to-rgba";
import { BLACK, LUMA_EXPANSION, NEUTRAL } from "../planes";

const FRACTION_BITS = 6;
// BT.601's factors, in 13 fractional bits.
const RED_FROM_CR: i16 = 13075;
const GREEN_FROM_CB: i16 = -3209;
const GREEN_FROM_CR: i16 = -6660;
const BLUE_FROM_CB: i16 = 16525;

/** With half of a level added, for rounding. */
// @inline
function lumaAt(from: usize): v128 {
  const samples = i16x8.shl(i16x8.sub(v128.load8x8_u(from), i16x8.splat(BLACK)), FRACTION_BITS + 1);
  return i16x8.add(i16x8.q15mulr_sat_s(samples, i16x8.splat(LUMA_EXPANSION)), i16x8.splat(32));
}

// @inline
function plus(sum: v128, chroma: usize, factor: i16): v128 {
  const samples = i16x8.shl(i16x8.sub(v128.load8x8_u(chroma), i16x8.splat(NEUTRAL)), FRACTION_BITS + 2);
  return i16x8.add_sat_s(sum, i16x8.q15mulr_sat_s(samples, i16x8.splat(factor)));
}

// @inline
function channel(left: v128, right: v128, chroma: usize, factor: i16): v128 {
  return i8x16.narrow_i16x8_u(
    i16x8.shr_s(plus(left, chroma, factor), FRACTION_BITS),
    i16x8.shr_s(plus(right, chroma + 8, factor), FRACTION_BITS),
  );
}

/** One row, whose chroma has been brought to full size. */
export function vp8ToRgba(to: usize, luma: usize, blue: usize, red: usize, width: usize): void {
  for (let x: usize = 0; x < width; x += 16) {
    const left = lumaAt(luma + x);
    const right = lumaAt(luma + x + 8);
    storePixels(
      to + (x << 2),
      channel(left, right, red + x, RED_FROM_CR),
      channel(plus(left, blue + x, GREEN_FROM_CB), plus(right, blue + x + 8, GREEN_FROM_CB), red + x, GREEN_FROM_CR),
      channel(left, right, blue + x, BLUE_FROM_CB),
    );
  }
}
