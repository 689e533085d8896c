// What `inflate` returns.

/** As many bytes are ready as were asked for. */
export const INFLATE_READY = 0;
export const INFLATE_NEEDS_INPUT = 1;
/** The stream is over, and its checksum was right or absent. */
export const INFLATE_ENDED = 2;
export const INFLATE_CUT_SHORT = 3;
export const INFLATE_DAMAGED = 4;
export const INFLATE_WRONG_CHECKSUM = 5;
