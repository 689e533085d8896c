/** What a scan holds (T.81, F.2 and G.2). */
export declare const SEQUENTIAL = 0;
export declare const DC_FIRST = 1;
export declare const DC_REFINEMENT = 2;
export declare const AC_FIRST = 3;
export declare const AC_REFINEMENT = 4;
/** Why `decodeJpegRow` returned. After the last two, call it again to go on. */
export declare const ROW_DONE = 0;
export declare const NEEDS_INPUT = 1;
export declare const DAMAGED = 2;
export declare const MAX_BLOCKS_IN_MCU = 10;
/** A Huffman table as the file has it: 16 counts, and up to 256 symbols. */
export declare const MAX_TABLE_BYTES: number;
