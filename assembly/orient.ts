// Mirrors and quarter turns, for samples of one byte or four. A stride may be negative.
import { zipHigh16, zipHigh32, zipHigh64, zipLow8, zipLow16, zipLow32, zipLow64 } from "./lanes";

// @inline
function reversed(samples: v128, sampleBytes: usize): v128 {
  if (sampleBytes == 4) return i32x4.shuffle(samples, samples, 3, 2, 1, 0);
  return i8x16.shuffle(samples, samples, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
}

export function mirrorRows(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  bytes: usize,
  rows: i32,
  sampleBytes: usize,
): void {
  for (; rows > 0; rows--, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < bytes; x += 16) {
      v128.store(to + x, reversed(v128.load(from + bytes - x - 16), sampleBytes));
    }
  }
}

// @inline
function zipRows(from: usize, stride: usize): v128 {
  return zipLow8(v128.load64_zero(from), v128.load64_zero(from + stride));
}

// @inline
function storeTwoRows(to: usize, stride: usize, rows: v128): void {
  v128.store64_lane(to, rows, 0);
  v128.store64_lane(to + stride, rows, 1);
}

// @inline
function transposeEightBytes(to: usize, toStride: usize, from: usize, fromStride: usize): void {
  const rows01 = zipRows(from, fromStride);
  const rows23 = zipRows(from + 2 * fromStride, fromStride);
  const rows45 = zipRows(from + 4 * fromStride, fromStride);
  const rows67 = zipRows(from + 6 * fromStride, fromStride);
  const upperLeft = zipLow16(rows01, rows23);
  const upperRight = zipHigh16(rows01, rows23);
  const lowerLeft = zipLow16(rows45, rows67);
  const lowerRight = zipHigh16(rows45, rows67);
  storeTwoRows(to, toStride, zipLow32(upperLeft, lowerLeft));
  storeTwoRows(to + 2 * toStride, toStride, zipHigh32(upperLeft, lowerLeft));
  storeTwoRows(to + 4 * toStride, toStride, zipLow32(upperRight, lowerRight));
  storeTwoRows(to + 6 * toStride, toStride, zipHigh32(upperRight, lowerRight));
}

// @inline
function transposeFourPixels(to: usize, toStride: usize, from: usize, fromStride: usize): void {
  const row0 = v128.load(from);
  const row1 = v128.load(from + fromStride);
  const row2 = v128.load(from + 2 * fromStride);
  const row3 = v128.load(from + 3 * fromStride);
  v128.store(to, zipLow64(zipLow32(row0, row1), zipLow32(row2, row3)));
  v128.store(to + toStride, zipHigh64(zipLow32(row0, row1), zipLow32(row2, row3)));
  v128.store(to + 2 * toStride, zipLow64(zipHigh32(row0, row1), zipHigh32(row2, row3)));
  v128.store(to + 3 * toStride, zipHigh64(zipHigh32(row0, row1), zipHigh32(row2, row3)));
}

/** Writes `rows` rows of `width` samples, each from one column of `from`. */
export function transposeRows(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: usize,
  rows: usize,
  sampleBytes: usize,
): void {
  const tile: usize = sampleBytes == 4 ? 4 : 8;
  const tiledWidth = width - (width % tile);
  const tiledRows = rows - (rows % tile);
  for (let x: usize = 0; x < tiledWidth; x += tile) {
    for (let y: usize = 0; y < tiledRows; y += tile) {
      const target = to + y * toStride + x * sampleBytes;
      const source = from + x * fromStride + y * sampleBytes;
      if (sampleBytes == 4) transposeFourPixels(target, toStride, source, fromStride);
      else transposeEightBytes(target, toStride, source, fromStride);
    }
  }
  for (let y: usize = 0; y < rows; y++) {
    for (let x = y < tiledRows ? tiledWidth : 0; x < width; x++) {
      const target = to + y * toStride + x * sampleBytes;
      const source = from + x * fromStride + y * sampleBytes;
      if (sampleBytes == 4) store<u32>(target, load<u32>(source));
      else store<u8>(target, load<u8>(source));
    }
  }
}
