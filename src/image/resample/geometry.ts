// From what is asked of a picture to what is asked of each axis of each plane.
import type { Picture } from "../picture.ts";
import { type Layout, type Region, type Size, wholeOf } from "../shape.ts";
import { type Kernel, reachOf } from "./kernels.ts";
import { type Axes, type Axis, copyAxis } from "./plane-resampler.ts";

export interface Resampling {
  /** The part of the source that becomes the output. It need not be whole pixels. */
  readonly region: Region;
  /** Whole pixels around `region`, outside which nothing is mixed in. */
  readonly bounds: Region;
  readonly size: Size;
  readonly kernel: Kernel;
  /** The source's layout, or for YCbCr the other kind of YCbCr. */
  readonly layout?: Layout;
  /** The axes that will be mirrored afterwards, along which 4:2:0 chroma is counted from the far edge. */
  readonly mirrored?: { readonly x: boolean; readonly y: boolean };
}

/** Sampling four times coarser than the picture is as far as JPEG goes, and interpolating it reads one sample on. */
const CHROMA_REACH = 8;

const X = { start: "left", length: "width", axis: "x" } as const;
const Y = { start: "top", length: "height", axis: "y" } as const;
type Direction = typeof X | typeof Y;

/** Geometry that is whole but for rounding error takes the exact, faster ways. */
export const snap = (value: number) => (Math.abs(value - Math.round(value)) < 1e-7 ? Math.round(value) : value);

const keepsPixels = ({ region, size }: Resampling, { start, length }: Direction) =>
  snap(region[length]) === size[length] && Number.isInteger(snap(region[start]));

/** The whole pixels of a source of this size that resampling reads. */
export function footprintOf(resampling: Resampling, source: Size): Region {
  const { region, size, kernel } = resampling;
  const onlyCrops = keepsPixels(resampling, X) && keepsPixels(resampling, Y);
  const bounds = onlyCrops ? wholeOf(source) : resampling.bounds;
  const [[left, width], [top, height]] = [X, Y].map(({ start, length }) => {
    // Twice the kernel's reach, which is what 4:2:0 chroma has.
    const margin = onlyCrops ? CHROMA_REACH : 2 * reachOf(kernel, region[length] / size[length]) + CHROMA_REACH;
    const first = Math.max(Math.floor(region[start] - margin), bounds[start]);
    return [
      first,
      Math.min(Math.ceil(region[start] + region[length] + margin), bounds[start] + bounds[length]) - first,
    ];
  });
  return { left, top, width, height };
}

export function axesOf(source: Picture, output: Picture, resampling: Resampling): Axes[] {
  const footprint = footprintOf(resampling, source.shape);
  const { region, size, mirrored } = resampling;

  return source.planes.map((from, plane) => {
    const to = output.planes[plane];
    const axisAlong = (direction: Direction): Axis => {
      const { start, length, axis } = direction;
      const density = from.density[axis];
      const pixel = (region[length] / size[length]) * density;
      const overhang = mirrored?.[axis] ? to[length] / to.density[axis] - size[length] : 0;
      const edge = snap(region[start] * density - overhang * pixel);
      const scale = snap(pixel / to.density[axis]);
      const outputs = to[length];
      if (scale === 1 && Number.isInteger(edge) && edge >= 0 && edge + outputs <= from[length])
        return copyAxis(outputs, edge);

      const first = Math.floor(snap(footprint[start] * density));
      const end = Math.min(Math.ceil(snap((footprint[start] + footprint[length]) * density)), from[length]);
      const kernel = keepsPixels(resampling, direction) ? "area" : resampling.kernel;
      return { kernel, outputs, scale, first, inputs: end - first, offset: edge - first };
    };
    return { across: axisAlong(X), down: axisAlong(Y) };
  });
}
