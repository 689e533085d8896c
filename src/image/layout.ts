import { type Picture, rowOf } from "./picture.ts";
import { resampleWhole } from "./resample/index.ts";
import { isYcc, type Layout } from "./shape.ts";

/** Browsers repeat chroma, and do not interpolate it, when a row has only two samples. */
export const repeatsChroma = ({ shape }: Picture): boolean => shape.layout === "ycc420" && shape.width <= 4;

/**
 * The same picture as `rgba`, `gray` or either YCbCr, from any of those or `rgb`. Only `rgba` keeps alpha.
 * Inks are not converted here, since that takes a profile.
 */
export function toLayout(source: Picture, layout: Layout): Picture {
  const from = source.shape.layout;
  if (from === layout || (isYcc(from) && isYcc(layout))) return resampleWhole(source, source.shape, "area", layout);
  if (layout === "rgba" && repeatsChroma(source)) return interleave(source);
  if (layout === "rgba") return interleave(toLayout(source, isYcc(from) ? "ycc" : from));
  return separate(toLayout(source, "rgba"), layout);
}

/**
 * RGBA for a picture that will end as 4:2:0. Each chroma sample is repeated, not interpolated, which is faster
 * and averages back to what it was.
 */
export function toCoarseRgba(source: Picture): Picture {
  return source.shape.layout === "ycc420" ? interleave(source) : toLayout(source, "rgba");
}

function interleave(source: Picture): Picture {
  const { kernels } = source.workspace;
  const { width, layout } = source.shape;
  const halved = layout === "ycc420" ? 1 : 0;
  const convert = halved ? kernels.halfChromaToRgba : layout === "ycc" ? kernels.yccToRgba : kernels.rgbToRgba;
  return source.map({ layout: "rgba" }, ([first, second = first, third = first], [to]) => {
    for (let row = 0; row < to.rows; row++) {
      convert(rowOf(to, row), rowOf(first, row), rowOf(second, row >> halved), rowOf(third, row >> halved), width);
    }
  });
}

function separate(source: Picture, layout: Layout): Picture {
  const { kernels } = source.workspace;
  const { width } = source.shape;
  return source.map({ layout, alpha: false }, ([from], [luma, blue, red]) => {
    for (let row = 0; row < from.rows; row++) {
      const pixels = rowOf(from, row);
      kernels.rgbaToLuma(rowOf(luma, row), pixels, width);
      if (layout === "ycc") kernels.rgbaToChroma(rowOf(blue, row), rowOf(red, row), pixels, width);
      if (layout === "ycc420" && row % 2 === 0) {
        const below = rowOf(from, Math.min(row + 1, from.rows - 1));
        kernels.rgbaToHalfChroma(rowOf(blue, row / 2), rowOf(red, row / 2), pixels, below, width);
      }
    }
  });
}
