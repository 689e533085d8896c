// Chooses how large each component's blocks come out, and gives the cosines for that size.
import type { Density, Layout, Shape, Size } from "../../../image/shape.ts";
import type { Need } from "../../codec.ts";
import type { Frame } from "../frame.ts";

/** How many times the output's samples a resize needs to work from, or stripes turn into moire. */
const MARGIN = 1.45;
/** Transforms of one and two points are poor filters, and need more. */
const COARSE_MARGIN = 1.9;

/** The side of a block, from 1 to 8, of which the output will have `wanted` samples. */
function sideFor(wanted: number, resized: boolean): number {
  if (!resized && Number.isInteger(wanted)) return Math.min(wanted, 8);
  const coarse = Math.ceil(wanted * COARSE_MARGIN);
  return coarse <= 2 ? Math.max(coarse, 1) : Math.min(Math.max(Math.ceil(wanted * MARGIN), 3), 8);
}

/** The size in samples that each component's blocks are decoded to. */
export function blockSizes({ components, mcu }: Frame, layout: Layout, need: Need): Size[] {
  const resized = need.density.x !== 1 || need.density.y !== 1;
  return components.map(({ across, down }, index) => {
    const chroma = (layout === "ycc" || layout === "ycck") && (index === 1 || index === 2);
    const { x, y } = chroma ? need.chromaDensity : need.density;
    return { width: sideFor((x * mcu.width) / across, resized), height: sideFor((y * mcu.height) / down, resized) };
  });
}

/** The picture that blocks of these sizes make: a regular one if it can be, since that needs no resampling. */
export function shapeOf(frame: Frame, layout: Layout, sizes: Size[], { region }: Need): Shape {
  const { width, height, components, mcu } = frame;
  const shape = { width, height, layout, alpha: false, frames: 1 };
  const densities = components.map(({ across, down }, index) => ({
    x: (across * sizes[index].width) / mcu.width,
    y: (down * sizes[index].height) / mcu.height,
  }));
  const all = (planes: Density[], density: number) => planes.every(({ x, y }) => x === density && y === density);
  if (region.width === width && region.height === height && mcu.height <= 16) {
    if (all(densities, 1)) return shape;
    if (layout === "ycc" && all([densities[0]], 1) && all(densities.slice(1), 0.5))
      return { ...shape, layout: "ycc420" };
  }
  return { ...shape, densities };
}

/** What frequency `u` adds to sample `x` of `points`, in 65536ths (T.81, A.3.3). */
function cosine(points: number, u: number, x: number): number {
  if (u >= points) return 0;
  const weight = (u === 0 ? Math.SQRT1_2 : Math.cos(((2 * x + 1) * u * Math.PI) / (2 * points))) / 2;
  return Math.min(Math.round(weight * 65536), 32767);
}

const FOUR = [0, 1, 2, 3];
// biome-ignore format: pairs
const PAIRS = { small: [[0, 1], [2, 3]], large: [[0, 2], [4, 6], [1, 3], [5, 7]] };
const cosineCache = new Map<number, { across: Int16Array; down: Int16Array }>();

/**
 * The transform's cosines, in vectors that each weigh one pair of frequencies: `across` for four samples of a row,
 * and `down` for one sample of four columns.
 */
export function inverseCosines({ width, height }: Size) {
  const key = width * 8 + height;
  const pairs = Math.max(width, height) <= 4 ? PAIRS.small : PAIRS.large;
  const vectors = (weigh: (u: number, lane: number) => number) =>
    pairs.flatMap((pair) => FOUR.flatMap((lane) => pair.map((u) => weigh(u, lane))));
  const cosines = cosineCache.get(key) ?? {
    across: Int16Array.from(vectors((u, x) => cosine(width, u, x))),
    down: Int16Array.from(FOUR.flatMap((y) => vectors((v) => cosine(height, v, y)))),
  };
  cosineCache.set(key, cosines);
  return cosines;
}
