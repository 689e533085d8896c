// Measures of a picture's colours, wherever in it they are.
import type { Swatch } from "./miniature.ts";

export const lumaOf = (red: number, green: number, blue: number): number => 0.299 * red + 0.587 * green + 0.114 * blue;

/** Luma, red against green, and yellow against blue. Distances in these roughly follow the eye's. */
export const AXES: readonly ((swatch: Swatch) => number)[] = [
  ({ red, green, blue }) => lumaOf(red, green, blue),
  ({ red, green }) => red - green,
  ({ red, green, blue }) => (red + green) / 2 - blue,
];

/** A group of colours: its share of the picture, its mean colour, and its variance along each of `AXES`. */
export interface Cluster extends Swatch {
  readonly swatches: readonly Swatch[];
  readonly variances: readonly number[];
}

export function clusterOf(swatches: readonly Swatch[]): Cluster {
  let [share, red, green, blue, lumas, reds, yellows] = [0, 0, 0, 0, 0, 0, 0];
  const [luma, redness, yellowness] = AXES;
  for (const swatch of swatches) {
    share += swatch.share;
    red += swatch.share * swatch.red;
    green += swatch.share * swatch.green;
    blue += swatch.share * swatch.blue;
    lumas += swatch.share * luma(swatch) ** 2;
    reds += swatch.share * redness(swatch) ** 2;
    yellows += swatch.share * yellowness(swatch) ** 2;
  }
  const total = share || 1;
  const mean = { red: red / total, green: green / total, blue: blue / total, share };
  const variances = [lumas, reds, yellows].map((sum, axis) => Math.max(sum / total - AXES[axis](mean) ** 2, 0));
  return { ...mean, swatches, variances };
}

/** What Hasler and Süsstrunk's viewers called "extremely colourful". */
const MOST_COLORFUL = 109;

/** Their measure (Measuring colourfulness in natural images, 2003), from 0 to 1. */
export function colorfulnessOf(all: Cluster): number {
  const spread = Math.sqrt(all.variances[1] + all.variances[2]);
  return Math.min((spread + 0.3 * Math.hypot(AXES[1](all), AXES[2](all))) / MOST_COLORFUL, 1);
}
