// Where the checked build keeps its books in linear memory, between the kernels' constants and the first allocation.
const MEGABYTE = 2 ** 20;

/** The most memory that the maps can describe. */
export const COVERED = 128 * MEGABYTE;
/** A byte for each load and store in the code, which is set when that one runs. */
export const REACHED = MEGABYTE / 2;
/** Each map has a bit for each byte of memory, which is set while the byte may be read, or written. */
export const READABLE = MEGABYTE;
export const WRITABLE = READABLE + COVERED / 8;
export const BOOKS_END = WRITABLE + COVERED / 8;
