// A perceptual hash: the signs of the coarsest cosine terms of luma.
import { FREQUENCIES } from "../../../assembly/analysis/constants.ts";
import { type Cluster, lumaOf } from "./colors.ts";
import type { Terms } from "./miniature.ts";

/** A term must pass this share of the mean to count. Symmetry makes many terms zero, and noise must not set their bits. */
const DEAD_ZONE = 0.06;
/** Under this, a term is rounding error. */
const NOTHING = 1e-5;

/**
 * The luma that transparency stands for: somewhat past the picture's own lightest tones. A copy flattened on white is then
 * alike, a darkened one is too, and a logo of one colour, even white, still has a shape.
 */
function backgroundOf({ red, green, blue, variances }: Cluster): number {
  return (1.5 * lumaOf(red, green, blue) + 4 * Math.sqrt(variances[0]) + 5) / 255;
}

/** 16 hexadecimal digits. */
export function hashOf(terms: Terms, colors: Cluster): string {
  const background = backgroundOf(colors);
  const values = Array.from({ length: FREQUENCIES ** 2 }, (_, i) => {
    const [across, down] = [i % FREQUENCIES, Math.floor(i / FREQUENCIES)];
    const [red, green, blue, alpha] = terms(across, down);
    // Pictures have less of each finer wave, and this evens that out. It also drops the mean.
    return (lumaOf(red, green, blue) - background * alpha) * (across + down);
  });
  const threshold = (DEAD_ZONE * values.reduce((sum, value) => sum + Math.abs(value), 0)) / values.length + NOTHING;
  const bits = values.map((value) => Number(value > threshold)).join("");
  return BigInt(`0b${bits}`).toString(16).padStart(16, "0");
}
