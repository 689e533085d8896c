// How coarsely each frequency is quantised. The curves were fitted on photos and screenshots, to the fewest bytes at
// equal SSIMULACRA2 and PSNR. They are much flatter than the standard's tables, and leave the rest to a dead zone.
import type { Layout, Shape } from "../../../image/shape.ts";

/** Each coefficient's distance from DC, in zigzag order. A diagonal is the same from either end. */
const FREQUENCIES = Array.from({ length: 15 }).flatMap((_, diagonal) => {
  const first = Math.max(0, diagonal - 7);
  return Array.from({ length: diagonal - 2 * first + 1 }, (_, i) => Math.hypot(first + i, diagonal - first - i));
});

const KNOTS = [0, 1, 3, 5, 10];

/** A value for each coefficient, interpolated geometrically between those at the knots. */
function curve(...values: number[]): number[] {
  return FREQUENCIES.map((frequency) => {
    const above = KNOTS.findIndex((knot) => knot > frequency);
    const along = (frequency - KNOTS[above - 1]) / (KNOTS[above] - KNOTS[above - 1]);
    return values[above - 1] ** (1 - along) * values[above] ** along;
  });
}

// Steps and margins at quality 50.
const LUMA = { steps: curve(10.5, 14.2, 28, 36, 50), margins: curve(0.08, 0.08, 0.11, 0.17, 0.36) };
const HALF_CHROMA = { steps: curve(8.3, 11.6, 27, 32.5, 50), margins: curve(0.045, 0.045, 0.06, 0.09, 0.2) };
const FULL_CHROMA = { ...HALF_CHROMA, steps: curve(12, 22, 42, 55, 70) };

const CURVES: Partial<Record<Layout, (typeof LUMA)[]>> = { ycc420: [LUMA, HALF_CHROMA], ycc: [LUMA, FULL_CHROMA] };

/** With this power of libjpeg's scale, each quality looks, on average, as good as it does there. */
const STEP_POWER = 0.87;
const MARGIN_POWER = 0.35;

/** Both have 64 bytes, in zigzag order. */
export interface Quantization {
  readonly steps: Uint8ClampedArray;
  /** How far past half a step a coefficient must be to be kept, in 256ths of a step. */
  readonly margins: Uint8ClampedArray;
}

/**
 * A large photo has little detail for its pixels, so its errors lie in the low frequencies, where these curves are
 * coarser than the standard's. It needs finer steps to look as good. Width alone decides, so that a sample of a
 * picture's strips is quantised as the whole is.
 */
const fineness = (width: number) => Math.min(1, Math.max(0.85, (1500 / width) ** 0.25));

/** For luma, and then for chroma if there is any. */
export function quantizations(quality: number, { layout, width }: Shape): Quantization[] {
  const scale = quality < 50 ? 50 / quality : 2 - quality / 50;
  return (CURVES[layout] ?? [LUMA]).map(({ steps, margins }) => ({
    steps: scaled(steps, scale ** STEP_POWER * fineness(width)),
    margins: scaled(margins, 256 * Math.min(scale, 1) ** MARGIN_POWER),
  }));
}

function scaled(values: number[], factor: number): Uint8ClampedArray {
  const bytes = new Uint8ClampedArray(64);
  for (let k = 0; k < 64; k++) bytes[k] = Math.max(1, values[k] * factor);
  return bytes;
}
