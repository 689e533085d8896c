import type { Size } from "../../../image/shape.ts";

/** The bits of a tile as large as any image. */
export const UNTILED = 14;

/** The size of an image with a pixel for each tile of this one. */
export function tilesOf({ width, height }: Size, tileBits: number): Size {
  return { width: Math.ceil(width / 2 ** tileBits), height: Math.ceil(height / 2 ** tileBits) };
}

/** A palette of few colours packs `2 ** packing` indices into each coded pixel. */
export const packingFor = (colors: number): number => (colors > 16 ? 0 : colors > 4 ? 1 : colors > 2 ? 2 : 3);

export function packed({ width, height }: Size, packing: number): Size {
  return { width: Math.ceil(width / 2 ** packing), height };
}
