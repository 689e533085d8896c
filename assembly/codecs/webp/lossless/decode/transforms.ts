// The inverse transforms (RFC 9649, 3.5). Rows follow one another with no gap, and vectors may overrun the last.
import { tilesAcross } from "../format";
import {
  BLACK_MODE,
  greenAsRedAndBlue,
  greenFactors,
  LEFT_MODE,
  predict,
  redFactors,
  shareOfGreen,
  shareOfRed,
  TOP_MODE,
} from "../predictors";

/** For modes that need the pixel on the left: one at a time, in the first lane. */
// @inline
function addInTurn(mode: u32, to: usize, end: usize, from: usize, stride: usize): void {
  let left = v128.load32_zero(to - 4);
  for (; to < end; to += 4, from += 4) {
    left = i8x16.add(v128.load32_zero(from), predict(mode, left, to - stride));
    v128.store32_lane(to, left, 0);
  }
}

// @inline
function addInFours(mode: u32, to: usize, end: usize, from: usize, stride: usize): void {
  for (; to < end; to += 16, from += 16) {
    v128.store(to, i8x16.add(v128.load(from), predict(mode, i32x4.splat(0), to - stride)));
  }
}

// @inline
function addPredictions(mode: u32, to: usize, end: usize, from: usize, stride: usize): void {
  if (mode == 1) addInTurn(1, to, end, from, stride);
  else if (mode == 2) addInFours(2, to, end, from, stride);
  else if (mode == 11) addInTurn(11, to, end, from, stride);
  else if (mode == 12) addInTurn(12, to, end, from, stride);
  else if (mode == 13) addInTurn(13, to, end, from, stride);
  else if (mode == 10) addInTurn(10, to, end, from, stride);
  else if (mode == 7) addInTurn(7, to, end, from, stride);
  else if (mode == 5) addInTurn(5, to, end, from, stride);
  else if (mode == 6) addInTurn(6, to, end, from, stride);
  else if (mode == 3) addInFours(3, to, end, from, stride);
  else if (mode == 4) addInFours(4, to, end, from, stride);
  else if (mode == 8) addInFours(8, to, end, from, stride);
  else if (mode == 9) addInFours(9, to, end, from, stride);
  else addInFours(BLACK_MODE, to, end, from, stride);
}

/** The row before `to` carries the last row of one call over to the next. */
export function undoPredictors(
  to: usize,
  from: usize,
  width: u32,
  top: u32,
  rows: u32,
  tiles: usize,
  tileBits: u32,
): void {
  const stride = width * 4;
  const carried = to - stride;
  for (let y = top; y < top + rows; y++, to += stride, from += stride) {
    const modes = tiles + (y >> tileBits) * tilesAcross(width, tileBits) * 4;
    if (y == 0) addInTurn(BLACK_MODE, to, to + 4, from, 0);
    else addInTurn(TOP_MODE, to, to + 4, from, stride);
    for (let x: u32 = 1; x < width;) {
      const end = min(width, ((x >> tileBits) + 1) << tileBits);
      const mode = y == 0 ? LEFT_MODE : load<u8>(modes + (x >> tileBits) * 4, 1) & 15;
      addPredictions(mode, to + x * 4, to + end * 4, from + x * 4, stride);
      x = end;
    }
  }
  memory.copy(carried, to - stride, stride);
}

export function undoColorTransform(
  to: usize,
  from: usize,
  width: u32,
  top: u32,
  rows: u32,
  tiles: usize,
  tileBits: u32,
): void {
  const stride = width * 4;
  for (let y = top; y < top + rows; y++, to += stride, from += stride) {
    let element = tiles + (y >> tileBits) * tilesAcross(width, tileBits) * 4;
    for (let offset: u32 = 0; offset < stride; element += 4) {
      const ofGreen = greenFactors(load<u32>(element));
      const ofRed = redFactors(load<u32>(element));
      for (const end = min(stride, offset + (4 << tileBits)); offset < end; offset += 16) {
        const coded = v128.load(from + offset);
        const pixels = i8x16.add(coded, shareOfGreen(coded, ofGreen));
        v128.store(to + offset, i8x16.add(pixels, shareOfRed(pixels, ofRed)));
      }
    }
  }
}

export function addGreen(to: usize, from: usize, count: u32): void {
  for (const end = to + count * 4; to < end; to += 16, from += 16) {
    const pixels = v128.load(from);
    v128.store(to, i8x16.add(pixels, greenAsRedAndBlue(pixels)));
  }
}

/** Turns the stored differences into a table of 256 colours. Those past `count` stay transparent. */
export function sumPalette(palette: usize, differences: usize, count: u32): void {
  addInTurn(LEFT_MODE, palette, palette + count * 4, differences, 0);
}

/** Each green of `from` holds `1 << packing` indices, the first in its low bits. */
export function undoPalette(to: usize, from: usize, width: u32, rows: u32, palette: usize, packing: u32): void {
  if (packing == 0) {
    for (const end = to + width * rows * 4; to < end; to += 8, from += 8) {
      store<u32>(to, load<u32>(palette + ((<u32>load<u8>(from, 1)) << 2)));
      store<u32>(to, load<u32>(palette + ((<u32>load<u8>(from, 5)) << 2)), 4);
    }
    return;
  }
  const indexBits: u32 = 8 >> packing;
  const mask: u32 = (1 << indexBits) - 1;
  for (let row: u32 = 0; row < rows; row++) {
    const rowEnd = to + width * 4;
    for (; to < rowEnd; from += 4) {
      // The ninth bit marks where the indices run out.
      for (let indices = <u32>load<u8>(from, 1) | 256; indices > 1; indices >>= indexBits, to += 4) {
        store<u32>(to, load<u32>(palette + ((indices & mask) << 2)));
      }
    }
    to = rowEnd;
  }
}

/** Turns rows of RGBA into the format's BGRA, or back, and sets some bits of each pixel. It may overrun each row by three pixels. */
export function swapRedAndBlue(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: u32,
  rows: u32,
  setBits: u32,
): void {
  for (let row: u32 = 0; row < rows; row++, to += toStride, from += fromStride) {
    for (let offset: u32 = 0; offset < width * 4; offset += 16) {
      const pixels = v128.or(v128.load(from + offset), i32x4.splat(setBits));
      v128.store(to + offset, i8x16.shuffle(pixels, pixels, 2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15));
    }
  }
}
