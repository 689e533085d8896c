// Shared with src/codecs/webp/lossy.

/** No macroblock, and no frame header, takes more bytes than this, whatever its probabilities. */
export const MAX_MACROBLOCK_BYTES = 10_000;

// How decoding a row ends.
export const ROW_DONE = 0;
export const ROW_NEEDS_INPUT = 1;
export const ROW_CUT_SHORT = 2;

/** Nor do a macroblock's held tokens: 400 levels of 13 tokens, and a vector more. */
export const MAX_MACROBLOCK_TOKEN_BYTES = 10_432;

/** Nor do its segment, its skip flag and its modes, once written. */
export const MAX_MODE_BYTES = 120;
