// Read by both the kernels and TypeScript.

/** Colours and hashes are taken from a square copy with this side, whatever the picture's shape. */
export const MINIATURE_SIDE = 64;
/** How many cosines are measured each way. */
export const FREQUENCIES = 8;

/** Colours are counted by the top four bits of each channel. */
export const COLOR_BINS = 4096;

/** Detail is measured in tiles this wide, and a strip tall. */
export const TILE_WIDTH = 16;
/** A tile is this many floats, in the order that `measureTiles` gives. */
export const TILE_FLOATS = 6;
