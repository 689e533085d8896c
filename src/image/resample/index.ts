import { type Picture, STRIP_ROWS } from "../picture.ts";
import { type Layout, type Region, type Size, wholeOf } from "../shape.ts";
import { type Kernel, reachOf } from "./kernels.ts";
import { type Axis, isCopy, PlaneResampler, tapsOf } from "./plane-resampler.ts";

export type { Kernel };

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

/** Shrinking by more than this starts by averaging, which is far cheaper and bounds the rows that are held. */
const DIRECT_SCALE = 5;
/** Averaging leaves the kernel this many inputs for each output, and takes at most `AVERAGING_SCALE` at a time. */
const AVERAGED_MARGIN = 2.5;
const AVERAGING_SCALE = 16;
/** The tallest band that a decoder gives. */
const BAND_ROWS = 32;
/** Sampling four times coarser than the picture is as far as JPEG goes, and interpolating it reads one sample on. */
const CHROMA_REACH = 8;

const X = { start: "left", length: "width", density: "x" } as const;
const Y = { start: "top", length: "height", density: "y" } as const;
type Direction = typeof X | typeof Y;

/** Geometry that is whole but for rounding error takes the exact, faster ways. */
const snap = (value: number) => (Math.abs(value - Math.round(value)) < 1e-7 ? Math.round(value) : value);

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

/** Crops and resizes each plane, in one step. What it gives is always a regular picture. */
export function resample(source: Picture, resampling: Resampling): Picture {
  const { width, height } = resampling.size;
  const { layout = source.shape.layout } = resampling;
  const output = source.derive({ width, height, layout });
  const footprint = footprintOf(resampling, source.shape);
  const axes = source.planes.map((_, plane) => ({
    across: axisOf(source, output, plane, resampling, footprint, X),
    down: axisOf(source, output, plane, resampling, footprint, Y),
  }));

  const sameShape = width === source.shape.width && height === source.shape.height && layout === source.shape.layout;
  if (sameShape && !source.shape.densities && axes.every(({ across, down }) => isCopy(across) && isCopy(down))) {
    return source;
  }
  const [{ across, down }] = axes;
  const mixes = resampling.kernel !== "nearest";
  if (
    mixes &&
    Math.max(across.scale, down.scale) > (resampling.kernel === "area" ? AVERAGING_SCALE + 1 : DIRECT_SCALE)
  ) {
    return averageFirst(source, resampling, footprint, [across.scale, down.scale]);
  }

  // Planes finish a strip at different times, and one that is ahead holds its input until the others catch up.
  const lag =
    axes.length === 1 ? 0 : Math.max(...axes.map(({ down }, i) => (tapsOf(down) + 2) / source.planes[i].density.y));
  const planes = source.planes.map(({ density, bytesPerSample }, plane) => {
    const backlog = Math.ceil(lag * density.y) + (source.shape.densities ? BAND_ROWS : STRIP_ROWS);
    const settings = { ...axes[plane], sampleBytes: bytesPerSample, alpha: source.shape.alpha, backlog };
    return new PlaneResampler(source.workspace, settings);
  });
  stream(source, planes, output);
  return output;
}

function stream(source: Picture, planes: PlaneResampler[], output: Picture): void {
  const stripAt = output.stripBuffer();
  let strip = stripAt(0);
  let finished = false;
  source.listen(async (input) => {
    if (input[0].top === 0) finished = false;
    if (finished) return;
    for (const [index, plane] of planes.entries()) plane.feed(input[index]);
    while (!finished && planes.map((plane, index) => plane.drain(strip[index])).every(Boolean)) {
      await output.push(strip);
      finished = output.endsFrame(strip);
      strip = stripAt(finished ? 0 : strip[0].top + STRIP_ROWS);
    }
    if (finished) for (const plane of planes) plane.rewind();
  });
}

function axisOf(
  source: Picture,
  output: Picture,
  plane: number,
  resampling: Resampling,
  footprint: Region,
  direction: Direction,
): Axis {
  const { start, length, density } = direction;
  const { region, size, mirrored } = resampling;
  const from = source.planes[plane];
  const to = output.planes[plane];
  const pixel = (region[length] / size[length]) * from.density[density];
  const overhang = mirrored?.[density] ? to[length] / to.density[density] - size[length] : 0;
  const edge = snap(region[start] * from.density[density] - overhang * pixel);
  const scale = snap(pixel / to.density[density]);
  const outputs = to[length];
  if (scale === 1 && Number.isInteger(edge) && edge >= 0 && edge + outputs <= from[length]) {
    return { kernel: "nearest", outputs, scale, first: edge, inputs: outputs, offset: 0 };
  }
  const first = Math.floor(snap(footprint[start] * from.density[density]));
  const end = Math.min(Math.ceil(snap((footprint[start] + footprint[length]) * from.density[density])), from[length]);
  const kernel = keepsPixels(resampling, direction) ? "area" : resampling.kernel;
  return { kernel, outputs, scale, first, inputs: end - first, offset: edge - first };
}

function averageFirst(source: Picture, resampling: Resampling, footprint: Region, scales: number[]): Picture {
  const { region, kernel, layout } = resampling;
  const [width, height] = [X, Y].map(({ length, density }, axis) => {
    const margin = kernel === "area" ? 1 : AVERAGED_MARGIN;
    const reduction = Math.min(Math.max(scales[axis] / margin, 1), AVERAGING_SCALE);
    return Math.ceil(snap((footprint[length] * source.planes[0].density[density]) / reduction));
  });
  const size = { width, height };
  const averaged = resample(source, { region: footprint, bounds: footprint, size, kernel: "area", layout });
  const [x, y] = [width / footprint.width, height / footprint.height];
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
