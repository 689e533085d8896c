// Carries out a view.
import type { Need } from "../../codecs/codec.ts";
import { repeatsChroma, toLayout } from "../../image/layout.ts";
import { mirroredAxes, orient } from "../../image/orientation.ts";
import type { Picture } from "../../image/picture.ts";
import { footprintOf, resample } from "../../image/resample/index.ts";
import { isYcc, type Size } from "../../image/shape.ts";
import type { View } from "./view.ts";

const scaleOf = ({ size, region }: View) => ({ x: size.width / region.width, y: size.height / region.height });

/** Whether a view would give as good a picture from 4:2:0 as from full chroma, if it ends as 4:2:0. */
export const hidesHalfChroma = (view: View): boolean => Math.max(scaleOf(view).x, scaleOf(view).y) <= 0.5;

/** What a decoder must give, for all of these views. With `halfChroma`, every one of them ends as 4:2:0. */
export function needOf(views: readonly View[], source: Size, halfChroma: boolean, frames: number): Need {
  const regions = views.map((view) => footprintOf(view, source));
  const left = Math.min(...regions.map((region) => region.left));
  const top = Math.min(...regions.map((region) => region.top));
  const width = Math.max(...regions.map((region) => region.left + region.width)) - left;
  const height = Math.max(...regions.map((region) => region.top + region.height)) - top;
  // Nearest picks whole source pixels, so they must exist.
  const scales = views.map((view) => (view.kernel === "nearest" ? { x: 1, y: 1 } : scaleOf(view)));
  const densityAt = (share: number) => ({
    x: Math.min(1, share * Math.max(...scales.map(({ x }) => x))),
    y: Math.min(1, share * Math.max(...scales.map(({ y }) => y))),
  });
  return {
    region: { left, top, width, height },
    density: densityAt(1),
    chromaDensity: densityAt(halfChroma ? 0.5 : 1),
    frames,
  };
}

/** Resamples and orients. With `halfChroma`, the picture ends as 4:2:0, and may as well become that now. */
export function frame(source: Picture, view: View, halfChroma: boolean): Picture {
  if (!halfChroma && repeatsChroma(source)) return frame(toLayout(source, "rgba"), view, false);
  const { layout, alpha } = source.shape;
  const ycc = halfChroma ? "ycc420" : "ycc";
  // A sample and a half for each pixel resample faster than four.
  const separates = halfChroma && layout === "rgba" && !alpha && hidesHalfChroma(view) && view.kernel !== "nearest";
  const planes = separates ? toLayout(source, ycc) : source;
  const mirrored = mirroredAxes(view.orientation);
  return orient(
    resample(planes, { ...view, mirrored, layout: isYcc(planes.shape.layout) ? ycc : layout }),
    view.orientation,
  );
}
