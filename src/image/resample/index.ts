import type { Picture } from "../picture.ts";
import { type Layout, type Size, wholeOf } from "../shape.ts";
import { axesOf, footprintOf, type Resampling, snap } from "./geometry.ts";
import type { Kernel } from "./kernels.ts";
import { type Axes, isCopy } from "./plane-resampler.ts";
import { streamResampled } from "./stream.ts";

export { footprintOf, type Kernel, type Resampling };

/** Shrinking by more than this starts by averaging, which is far cheaper and bounds the rows that are held. */
const DIRECT_SCALE = 5;
/** Averaging leaves the kernel this many inputs for each output, and takes at most `AVERAGING_SCALE` at a time. */
const AVERAGED_MARGIN = 2.5;
const AVERAGING_SCALE = 16;

/** Crops and resizes each plane, in one step. What it gives is always a regular picture. */
export function resample(source: Picture, resampling: Resampling): Picture {
  const { size, kernel, layout = source.shape.layout } = resampling;
  const { width, height } = size;
  const output = source.derive({ width, height, layout });
  const axes = axesOf(source, output, resampling);

  const isRegular = !source.shape.densities && layout === source.shape.layout;
  const keepsSize = width === source.shape.width && height === source.shape.height;
  if (isRegular && keepsSize && axes.every(({ across, down }) => isCopy(across) && isCopy(down))) return source;

  const scale = Math.max(axes[0].across.scale, axes[0].down.scale);
  const isDirect = kernel === "nearest" || scale <= (kernel === "area" ? AVERAGING_SCALE + 1 : DIRECT_SCALE);
  return isDirect ? streamResampled(source, axes, output) : averageFirst(source, resampling, axes[0]);
}

function averageFirst(source: Picture, resampling: Resampling, { across, down }: Axes): Picture {
  const { region, kernel, layout } = resampling;
  const footprint = footprintOf(resampling, source.shape);
  const margin = kernel === "area" ? 1 : AVERAGED_MARGIN;
  const reduce = (samples: number, scale: number) =>
    Math.ceil(snap(samples / Math.min(Math.max(scale / margin, 1), AVERAGING_SCALE)));
  const [{ density }] = source.planes;
  const size = {
    width: reduce(footprint.width * density.x, across.scale),
    height: reduce(footprint.height * density.y, down.scale),
  };
  const averaged = resample(source, { region: footprint, bounds: footprint, size, kernel: "area", layout });
  const [x, y] = [size.width / footprint.width, size.height / footprint.height];
  const within = {
    left: (region.left - footprint.left) * x,
    top: (region.top - footprint.top) * y,
    width: region.width * x,
    height: region.height * y,
  };
  return resample(averaged, { ...resampling, region: within, bounds: wholeOf(size) });
}

/** The whole picture, at another size or with its chroma at another density. */
export function resampleWhole(source: Picture, size: Size, kernel: Kernel, layout?: Layout): Picture {
  const whole = wholeOf(source.shape);
  return resample(source, { region: whole, bounds: whole, size, kernel, layout });
}
