// A macroblock's samples are held as a tile: 24 blocks of 4 x 4, one vector each, in coding order.
//
//      0  1  2  3
//      4  5  6  7     16 17   20 21
//      8  9 10 11     18 19   22 23
//     12 13 14 15       Cb      Cr
//
// Four blocks side by side make four lines of 16 samples. A line of chroma is 8 of Cb, then 8 of Cr.
import { zipHigh32, zipHigh64, zipLow32, zipLow64 } from "../../../lanes";

export const BLOCK: u32 = 16;
export const LUMA_BLOCKS = 16;
export const TILE_BLOCKS = 24;
export const CHROMA_START: u32 = LUMA_BLOCKS * BLOCK;
export const TILE: u32 = TILE_BLOCKS * BLOCK;

const TRANSPOSE = memory.data<u8>([0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15], 16);

/** Swaps a block's rows and columns, if asked. */
// @inline
export function turn(block: v128, columns: bool): v128 {
  return columns ? i8x16.swizzle(block, v128.load(TRANSPOSE)) : block;
}

/** From one group of four blocks to the next, going down, or to the right for columns. */
// @inline
export function groupStep(chroma: bool, columns: bool): u32 {
  return (columns ? 1 : chroma ? 2 : 4) * BLOCK;
}

// @inline
function secondBlock(chroma: bool, columns: bool): u32 {
  return (columns ? (chroma ? 2 : 4) : 1) * BLOCK;
}

// @inline
function thirdBlock(chroma: bool, columns: bool): u32 {
  return (chroma ? 4 : columns ? 8 : 2) * BLOCK;
}

/** Writes the four rows, or columns, that run through the group of blocks that starts at `group`. */
// @inline
export function groupToLines(group: usize, lines: usize, chroma: bool, columns: bool): void {
  const second = secondBlock(chroma, columns);
  const third = thirdBlock(chroma, columns);
  const a = turn(v128.load(group), columns);
  const b = turn(v128.load(group + second), columns);
  const c = turn(v128.load(group + third), columns);
  const d = turn(v128.load(group + third + second), columns);
  storeTransposed(a, b, c, d, lines, BLOCK, 2 * BLOCK, false);
}

/** The reverse of `groupToLines`. */
// @inline
export function linesToGroup(lines: usize, group: usize, chroma: bool, columns: bool): void {
  const a = v128.load(lines);
  const b = v128.load(lines, BLOCK);
  const c = v128.load(lines, 2 * BLOCK);
  const d = v128.load(lines, 3 * BLOCK);
  storeTransposed(a, b, c, d, group, secondBlock(chroma, columns), thirdBlock(chroma, columns), columns);
}

// @inline
function storeTransposed(
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  to: usize,
  second: usize,
  third: usize,
  turned: bool,
): void {
  const lowLeft = zipLow32(a, b);
  const lowRight = zipLow32(c, d);
  const highLeft = zipHigh32(a, b);
  const highRight = zipHigh32(c, d);
  v128.store(to, turn(zipLow64(lowLeft, lowRight), turned));
  v128.store(to + second, turn(zipHigh64(lowLeft, lowRight), turned));
  v128.store(to + third, turn(zipLow64(highLeft, highRight), turned));
  v128.store(to + third + second, turn(zipHigh64(highLeft, highRight), turned));
}

/** The bottom row, or the right column, of a tile's luma or chroma. */
// @inline
export function lastLine(tile: usize, chroma: bool, columns: bool): v128 {
  const group = (chroma ? tile + CHROMA_START : tile) + (chroma ? 1 : 3) * groupStep(chroma, columns);
  const second = secondBlock(chroma, columns);
  const third = thirdBlock(chroma, columns);
  const left = zipHigh32(turn(v128.load(group), columns), turn(v128.load(group + second), columns));
  const right = zipHigh32(turn(v128.load(group + third), columns), turn(v128.load(group + third + second), columns));
  return zipHigh64(left, right);
}
