// What only shows up close: the range of tones, how crisp the edges are, and what lies beside them.
import { TILE_FLOATS, TILE_WIDTH } from "../../../assembly/analysis/constants.ts";
import { type Picture, STRIP_ROWS } from "../../image/picture.ts";

export interface Detail {
  contrast: number;
  sharpness: number;
  flatness: number;
}

/** The least that holds a tile and its neighbours. */
export const SMALLEST = { width: TILE_WIDTH + 2, height: 3 };

const [STEPS, SPANS, FLAT, SHADED, LEAST, MOST] = [0, 1, 2, 3, 4, 5];
/** What rounding to 8 bits adds to a tile's curvature, and the steps under which it is all grain. */
const [ROUNDING, GRAIN] = [1, 8];
/** A picture is as sharp as this share of its edges, so a sharp subject on a soft background counts as sharp. */
const SHARPEST_SHARE = 0.05;
/** The share of tiles at each end of the range that is left out, as specks. */
const SPECKS = 0.01;
const GRADES = 256;

/** The highest grade with more than `share` of the weight at or above it. */
function topGrade(weights: Float64Array, share: number): number {
  let left = share * weights.reduce((sum, weight) => sum + weight, 0);
  for (let grade = GRADES - 1; grade > 0; grade--) {
    left -= weights[grade];
    if (left < 0) return grade;
  }
  return 0;
}

/** From the tiles' extremes, since thin text would vanish from an average or a histogram. */
function contrastOf(tiles: Float32Array): number {
  const [light, dark] = [new Float64Array(GRADES), new Float64Array(GRADES)];
  for (let at = 0; at < tiles.length; at += TILE_FLOATS) {
    light[tiles[at + MOST]]++;
    dark[255 - tiles[at + LEAST]]++;
  }
  return (topGrade(light, SPECKS) + topGrade(dark, SPECKS) - 255) / 255;
}

/**
 * How little each step between samples says about the next, which does not depend on contrast. It is 1 across a
 * perfect edge, and 1 - exp(-1 / 4σ²) once that is blurred by a Gaussian.
 */
function sharpnessOf(tiles: Float32Array): number {
  let meanSteps = 0;
  for (let at = 0; at < tiles.length; at += TILE_FLOATS) meanSteps += (tiles[at + STEPS] * TILE_FLOATS) / tiles.length;
  const weights = new Float64Array(GRADES);
  for (let at = 0; at < tiles.length; at += TILE_FLOATS) {
    const steps = tiles[at + STEPS];
    const curvature = steps - tiles[at + SPANS] / 2 - ROUNDING;
    // Tiles much fainter than the picture's own edges hold noise and compression blocks, which are always crisp.
    const sharpness = Math.max(curvature, 0) / (steps + GRAIN + meanSteps / 4);
    weights[Math.round(Math.min(sharpness, 1) * 255)] += Math.sqrt(steps);
  }
  return topGrade(weights, SHARPEST_SHARE) / 255;
}

/** Beside an edge, a drawing has flat colour where a photo has shading or grain. A clear sky has no edges to count. */
function flatnessOf(tiles: Float32Array): number {
  let [flat, gentle] = [0, 0];
  for (let at = 0; at < tiles.length; at += TILE_FLOATS) {
    const weight = (tiles[at + MOST] - tiles[at + LEAST]) ** 2;
    flat += weight * tiles[at + FLAT];
    gentle += weight * (tiles[at + FLAT] + tiles[at + SHADED]);
  }
  return gentle ? flat / gentle : 1;
}

/** Listens to one grey frame, no smaller than `SMALLEST`. */
export function measureDetail(gray: Picture): () => Detail {
  const { arena, kernels } = gray.workspace;
  const { width, height } = gray.shape;
  const start = arena.allocate(Math.ceil(width / TILE_WIDTH) * Math.ceil(height / STRIP_ROWS) * TILE_FLOATS * 4);
  let end = start;
  gray.listen(([{ pointer, stride, rows }]) => {
    if (rows >= SMALLEST.height) end = kernels.measureTiles(end, pointer, stride, width, rows);
  });
  return () => {
    const tiles = arena.view(Float32Array, start, (end - start) / 4);
    return { contrast: contrastOf(tiles), sharpness: sharpnessOf(tiles), flatness: flatnessOf(tiles) };
  };
}
