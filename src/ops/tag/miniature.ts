import { COLOR_BINS, FREQUENCIES, MINIATURE_SIDE } from "../../../assembly/analysis/constants.ts";
import type { Picture } from "../../image/picture.ts";

export const MINIATURE = { width: MINIATURE_SIDE, height: MINIATURE_SIDE };

/** A colour, from 0 to 255, and its share of all that is not transparent. */
export interface Swatch {
  readonly red: number;
  readonly green: number;
  readonly blue: number;
  readonly share: number;
}

/**
 * The mean of each channel times a cosine of `across` half periods over the width and one of `down` over the height.
 * Channels are from 0 to 1, and colour is multiplied by alpha.
 */
export type Terms = (across: number, down: number) => [red: number, green: number, blue: number, alpha: number];

const PIXELS = MINIATURE_SIDE ** 2;

let cosines: Float32Array | undefined;

/** Listens to one frame of RGBA in the size `MINIATURE`, and gives its colours and its cosine transform. */
export function measureMiniature(miniature: Picture): () => { swatches: Swatch[]; terms: Terms } {
  const { arena, kernels } = miniature.workspace;
  cosines ??= new Float32Array(MINIATURE_SIDE * FREQUENCIES).map((_, i) =>
    Math.cos((Math.PI * (i % FREQUENCIES) * (Math.floor(i / FREQUENCIES) + 0.5)) / MINIATURE_SIDE),
  );
  const table = arena.copyOf(cosines);
  const bins = arena.allocate(COLOR_BINS * 16);
  const sums = arena.allocate(FREQUENCIES ** 2 * 16);
  miniature.listen(([{ pointer, stride, top, rows }]) => {
    for (let row = 0; row < rows; row++) {
      kernels.binColors(bins, pointer + row * stride);
      kernels.addCosineTerms(sums, pointer + row * stride, top + row, table);
    }
  });

  return () => {
    const totals = arena.view(Float32Array, sums, FREQUENCIES ** 2 * 4).slice();
    const terms: Terms = (across, down) => {
      const at = (down * FREQUENCIES + across) * 4;
      const full = 255 * PIXELS;
      return [totals[at] / full, totals[at + 1] / full, totals[at + 2] / full, totals[at + 3] / PIXELS];
    };
    const means = arena.view(Float32Array, bins, kernels.gatherBins(bins) * 4);
    const swatches: Swatch[] = [];
    for (let at = 0; at < means.length; at += 4) {
      swatches.push({ red: means[at], green: means[at + 1], blue: means[at + 2], share: means[at + 3] / totals[3] });
    }
    return { swatches, terms };
  };
}
