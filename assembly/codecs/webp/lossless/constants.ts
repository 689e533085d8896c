// The numbers of lossless WebP (RFC 9649, section 3), for both kernels and TypeScript.

export const PREDICTOR_TRANSFORM = 0;
export const COLOR_TRANSFORM = 1;
export const SUBTRACT_GREEN_TRANSFORM = 2;
export const PALETTE_TRANSFORM = 3;

/** Tiles are 4 to 512 pixels square. */
export const MIN_TILE_BITS = 2;
export const MAX_CACHE_BITS = 11;

/** The green code's alphabet: 256 greens, then the prefixes of copy lengths, then the colour cache's places. */
export const FIRST_LENGTH_SYMBOL = 256;
export const FIRST_CACHE_SYMBOL = 280;
export const DISTANCE_SYMBOLS = 40;

export const MAX_COPY = 4096;
/** No copy reaches further back, in pixels. */
export const WINDOW = 1 << 20;
/** Distance codes up to this name pixels nearby in two dimensions; the rest are distances, plus this. */
export const NEARBY_CODES = 120;

/** The writer's most groups of codes: one for each byte of a vector. */
export const MAX_GROUPS = 16;
