// Shared by the kernels and by the TypeScript that drives them.

/** What a scan holds (T.81, F.2 and G.2). */
export const SEQUENTIAL = 0;
export const DC_FIRST = 1;
export const DC_REFINEMENT = 2;
export const AC_FIRST = 3;
export const AC_REFINEMENT = 4;

/** Why `decodeJpegRow` returned. After the last two, call it again to go on. */
export const ROW_DONE = 0;
export const NEEDS_INPUT = 1;
export const DAMAGED = 2;

export const MAX_BLOCKS_IN_MCU = 10;
/** A Huffman table as the file has it: 16 counts, and up to 256 symbols. */
export const MAX_TABLE_BYTES = 16 + 256;
/** Where MCUs are stored whole, each has this much before its first block, for the position at which it ends. */
export const MCU_HEADER_BYTES = 4;
