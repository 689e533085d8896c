// Each transform changes an image, and writes what a reader needs to undo it (RFC 9649, 3.5).
import {
  COLOR_TRANSFORM,
  PALETTE_TRANSFORM,
  PREDICTOR_TRANSFORM,
  SUBTRACT_GREEN_TRANSFORM,
} from "../../../../assembly/codecs/webp/lossless/constants.ts";
import type { Size } from "../../../image/shape.ts";
import type { Workspace } from "../../../image/workspace.ts";
import { packed, packingFor, tilesOf } from "./geometry.ts";
import { type Image, inBands, type Stream } from "./stream.ts";

const COLOR_TILE_BITS = 5;
const COST_BYTES_A_TILE = 64;

export interface Search {
  /** A bit for each predictor to try. */
  readonly modes: number;
  readonly tileBits: number;
  /** Choices are made on one row in this many. */
  readonly rowStep: number;
}

const announce = (stream: Stream, type: number) => stream.write(1 | (type << 1), 3);
const rowAt = ({ pixels, width }: Image, row: number) => pixels + row * width * 4;

function allocateTiles({ arena }: Workspace, size: Size, tileBits: number): Image {
  const grid = tilesOf(size, tileBits);
  return { ...grid, pixels: arena.allocate(grid.width * grid.height * 4) };
}

/** The set of an image's colours, if it has no more than a palette holds. */
export async function findColors(workspace: Workspace, image: Image): Promise<number | undefined> {
  const { arena, kernels } = workspace;
  const { width } = image;
  const set = kernels.createColorSet();
  const scratch = arena.allocate(width);
  let fits = true;
  await inBands(workspace, image, (top, bottom) => {
    fits &&= kernels.indexColors(set, scratch, 0, rowAt(image, top), width * 4, width, bottom - top);
  });
  return fits ? set : undefined;
}

/** Works in place, and returns the image of packed indices. `scratch` has a byte for each pixel. */
export async function applyPalette(stream: Stream, image: Image, set: number, scratch: number): Promise<Image> {
  const { arena, kernels } = stream.workspace;
  const { width } = image;
  const count = kernels.colorSetSize(set);
  // Sorted colours differ little from one to the next, and greys get indices that can be predicted.
  const met = arena.view(Uint32Array, kernels.colorSetColors(set), count).slice();
  const sorted = met.toSorted();
  const order = arena.copyOf(Uint8Array.from(met, (color) => sorted.indexOf(color)));
  const differences = new Uint8Array(sorted.buffer).map((value, i, bytes) => value - (bytes[i - 4] ?? 0));
  announce(stream, PALETTE_TRANSFORM);
  stream.write(count - 1, 8);
  await stream.writeSmallImage({ width: count, height: 1, pixels: arena.copyOf(differences) });

  const packing = packingFor(count);
  const indexed = { ...image, ...packed(image, packing) };
  await inBands(stream.workspace, image, (top, bottom) => {
    kernels.indexColors(set, scratch, width, rowAt(image, top), width * 4, width, bottom - top);
    kernels.packIndices(rowAt(indexed, top), scratch, width, bottom - top, order, packing);
  });
  return indexed;
}

export function subtractGreen(stream: Stream, image: Image): Promise<void> {
  const { workspace } = stream;
  announce(stream, SUBTRACT_GREEN_TRANSFORM);
  return inBands(workspace, image, (top, bottom) =>
    workspace.kernels.subtractGreen(rowAt(image, top), (bottom - top) * image.width),
  );
}

/** Puts the residuals at `to`. */
export async function applyPredictors(
  stream: Stream,
  image: Image,
  to: number,
  { modes, tileBits, rowStep }: Search,
): Promise<void> {
  const { workspace } = stream;
  const tiles = allocateTiles(workspace, image, tileBits);
  const costs = workspace.arena.allocate(tiles.width * COST_BYTES_A_TILE);
  const predict = (top: number, bottom: number) =>
    workspace.kernels.applyPredictors(
      to,
      image.pixels,
      image.width,
      top,
      bottom,
      tiles.pixels,
      tileBits,
      modes,
      rowStep,
      costs,
    );
  await inBands(workspace, image, predict, 1 << tileBits);
  announce(stream, PREDICTOR_TRANSFORM);
  await stream.writeTiles(tiles, tileBits);
}

/** Works in place, and writes nothing if it finds nothing to do. */
export async function applyColorTransform(stream: Stream, image: Image, { rowStep }: Search): Promise<void> {
  const { workspace } = stream;
  const tiles = allocateTiles(workspace, image, COLOR_TILE_BITS);
  let isUsed = false;
  const transform = (top: number, bottom: number) => {
    if (
      workspace.kernels.applyColorTransform(
        image.pixels,
        image.width,
        top,
        bottom,
        tiles.pixels,
        COLOR_TILE_BITS,
        rowStep,
      )
    )
      isUsed = true;
  };
  await inBands(workspace, image, transform, 1 << COLOR_TILE_BITS);
  if (!isUsed) return;
  announce(stream, COLOR_TRANSFORM);
  await stream.writeTiles(tiles, COLOR_TILE_BITS);
}
