// A perceptual hash: the signs of the coarsest cosine terms of luma.
import { FREQUENCIES } from "../../../assembly/analysis/constants.ts";
import { lumaOf } from "./colors.ts";
import type { Terms } from "./miniature.ts";

/** A little past white: a copy flattened on white matches, and a logo of any colour, even white, is darker than it. */
const BACKGROUND = 1.2;
/** A term must pass this share of the mean to count. Symmetry makes many terms zero, and noise must not set their bits. */
const DEAD_ZONE = 0.06;
/** Under this, a term is rounding error. */
const NOTHING = 1e-5;

/** 16 hexadecimal digits. */
export function hashOf(terms: Terms): string {
  const values = Array.from({ length: FREQUENCIES ** 2 }, (_, i) => {
    const [across, down] = [i % FREQUENCIES, Math.floor(i / FREQUENCIES)];
    const [red, green, blue, alpha] = terms(across, down);
    // Pictures have less of each finer wave, and this evens that out. It also drops the mean.
    return (lumaOf(red, green, blue) - BACKGROUND * alpha) * (across + down);
  });
  const threshold = (DEAD_ZONE * values.reduce((sum, value) => sum + Math.abs(value), 0)) / values.length + NOTHING;
  const bits = values.map((value) => Number(value > threshold)).join("");
  return BigInt(`0b${bits}`).toString(16).padStart(16, "0");
}
