// The matrices are those of Filter Effects Module Level 1, section 13.1.
import { MATRIX_STEP, VIBRANCE_STEP } from "../../../assembly/color/constants.ts";
import type { Adjustment } from "./adjust.ts";

type Row = readonly [red: number, green: number, blue: number, offset: number];

const LUMINANCE: Row = [0.2126, 0.7152, 0.0722, 0];
/** `saturate()` is defined with these rounder weights. */
const ROUND_LUMINANCE: Row = [0.213, 0.715, 0.072, 0];
const BLACK: Row = [0, 0, 0, 0];
const MIDDLE_GRAY: Row = [0, 0, 0, 127.5];
const SEPIA: Row[] = [
  [0.393, 0.769, 0.189, 0],
  [0.349, 0.686, 0.168, 0],
  [0.272, 0.534, 0.131, 0],
];

/** Every CSS colour filter mixes the colour, in this share, with a target. A share over 1 moves it away. */
function mix(share: number, target: readonly Row[]): Adjustment {
  const rows = target.map((row, y) => row.map((weight, x) => (1 - share) * weight + (x === y ? share : 0)));
  return [MATRIX_STEP, ...rows.flat()];
}

const thrice = (row: Row) => [row, row, row];

export const grayscale = (amount = 1): Adjustment => mix(1 - amount, thrice(LUMINANCE));
export const sepia = (amount = 1): Adjustment => mix(1 - amount, SEPIA);
export const brightness = (amount = 1): Adjustment => mix(amount, thrice(BLACK));
export const contrast = (amount = 1): Adjustment => mix(amount, thrice(MIDDLE_GRAY));
export const saturation = (amount = 1): Adjustment => mix(amount, thrice(ROUND_LUMINANCE));

/** Like `saturation(1 + amount)` for the dullest colours, fading to no change for the most vivid. */
export const vibrance = (amount: number): Adjustment => [VIBRANCE_STEP, ...LUMINANCE, amount];
