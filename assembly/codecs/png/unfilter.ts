// Undoes PNG's filters. They work on each channel alone, so the filtered bytes are first spread to four lanes a pixel,
// whatever the colour type, and one set of kernels serves for all. For most types the result is already RGBA.
import { allocate, create } from "../../memory";
import { AVERAGE, addPaethStep, average, NONE, PAETH, SUB, UP } from "./predictors";
import { unfilterWave, WAVE_CYCLES, WAVE_ROWS } from "./wave";

/** What a pixel costs in a row that is done alone, to weigh against `WAVE_CYCLES`. */
const AVERAGE_CYCLES: usize = 10;
const PAETH_CYCLES: usize = 20;
/** As a lane's source, this gives 0. */
const NO_BYTE: u32 = 0x80;
const OPAQUE: u32 = 0xff000000;

@unmanaged
class Unfilter {
  /** The lanes that spread four pixels, from their first 16 bytes and from their second. */
  spread: v128;
  spreadFar: v128;
  /** The pixel that lies outside the picture. With no alpha in the file it is opaque, and every filter keeps it so. */
  edge: v128;
  pixelBytes: usize;
}

/** `sources` has a byte for each of the four lanes: its place among the pixel's bytes, or 128 for an opaque alpha. */
export function createUnfilter(pixelBytes: u32, sources: u32): usize {
  const unfilter = create<Unfilter>();
  const lanes = allocate(16);
  for (let pixel: u32 = 0; pixel < 4; pixel++) store<u32>(lanes + pixel * 4, sources + pixel * pixelBytes * 0x01010101);
  unfilter.spread = v128.load(lanes);
  unfilter.spreadFar = i8x16.sub(unfilter.spread, i8x16.splat(16));
  unfilter.edge = i32x4.splat(sources >> 24 == NO_BYTE ? OPAQUE : 0);
  unfilter.pixelBytes = pixelBytes;
  return changetype<usize>(unfilter);
}

/**
 * Turns filtered rows of `width` pixels, each after its filter's byte, into rows at `to`. The row above `to` is the
 * one before them, unless they are the first. Each row needs 32 spare bytes before it and 48 after.
 * Returns how many rows it did, which is fewer than `rows` if one names no filter.
 */
export function unfilterRows(
  state: usize,
  to: usize,
  stride: usize,
  from: usize,
  width: usize,
  rows: usize,
  areFirst: bool,
): usize {
  const unfilter = changetype<Unfilter>(state);
  const bytes = width * 4;
  const fromStride = width * unfilter.pixelBytes + 1;
  if (areFirst) for (let x: usize = 0; x < bytes; x += 16) v128.store(to - stride + x, unfilter.edge);

  for (let done: usize = 0; done < rows; done += WAVE_ROWS, to += WAVE_ROWS * stride) {
    const group = min(WAVE_ROWS, rows - done);
    let filters: u64 = 0;
    let cycles: usize = 0;
    let count: usize = 0;
    for (; count < group && load<u8>(from) <= PAETH; count++, from += fromStride) {
      const filter = <u32>load<u8>(from);
      const busyPixels = spreadRow(unfilter, to + count * stride, from + 1, bytes, filter);
      filters |= (<u64>filter) << (count << 3);
      if (filter == PAETH) cycles += busyPixels * PAETH_CYCLES;
      if (filter == AVERAGE) cycles += width * AVERAGE_CYCLES;
    }
    if (count == WAVE_ROWS && cycles > width * WAVE_CYCLES) {
      unfilterWave(to, stride, width, filters, i32x4.extract_lane(unfilter.edge, 0));
    } else {
      for (let row = to; row < to + count * stride; row += stride, filters >>= 8) {
        unfilterRow(<u8>filters, row, row - stride, bytes, unfilter.edge);
      }
    }
    if (count < group) return done + count;
  }
  return rows;
}

/** Spreads a row, after eight pixels that its filter turns into the edge. For Paeth, counts about how many are not 0. */
function spreadRow(unfilter: Unfilter, to: usize, from: usize, bytes: usize, filter: u32): usize {
  const lanes = unfilter.spread;
  const farLanes = unfilter.spreadFar;
  const step = unfilter.pixelBytes * 4;
  const blank = filter == NONE ? unfilter.edge : i32x4.splat(0);
  const end = to + bytes;
  v128.store(to - 32, blank);
  v128.store(to - 16, blank);
  if (step > 16) {
    for (; to < end; to += 16, from += step) {
      const pixels = v128.or(i8x16.swizzle(v128.load(from), lanes), i8x16.swizzle(v128.load(from, 16), farLanes));
      v128.store(to, v128.or(pixels, blank));
    }
    return bytes >> 2;
  }
  let busy: usize = 0;
  for (; to < end; to += 32, from += 2 * step) {
    const first = i8x16.swizzle(v128.load(from), lanes);
    const second = i8x16.swizzle(v128.load(from + step), lanes);
    v128.store(to, v128.or(first, blank));
    v128.store(to, v128.or(second, blank), 16);
    busy += usize(v128.any_true(v128.or(first, second)));
  }
  return busy * 8;
}

// @inline
function unfilterRow(filter: u32, row: usize, above: usize, bytes: usize, edge: v128): void {
  if (filter == SUB) unfilterSub(row, bytes, edge);
  else if (filter == UP) unfilterUp(row, above, bytes);
  else if (filter == AVERAGE) unfilterAverage(row, above, bytes, edge);
  else if (filter == PAETH) unfilterPaeth(row, above, bytes, edge);
}

// @inline
function lastPixel(pixels: v128): v128 {
  return i32x4.shuffle(pixels, pixels, 3, 3, 3, 3);
}

/** A running sum: within each vector by two shifts, and from one to the next by a single addition. */
function unfilterSub(row: usize, bytes: usize, left: v128): void {
  const zero = i32x4.splat(0);
  for (const end = row + bytes; row < end; row += 16) {
    let sums = v128.load(row);
    sums = i8x16.add(sums, i32x4.shuffle(zero, sums, 3, 4, 5, 6));
    sums = i8x16.add(sums, i32x4.shuffle(zero, sums, 2, 3, 4, 5));
    v128.store(row, i8x16.add(sums, left));
    left = i8x16.add(left, lastPixel(sums));
  }
}

function unfilterUp(row: usize, above: usize, bytes: usize): void {
  for (const end = row + bytes; row < end; row += 32, above += 32) {
    v128.store(row, i8x16.add(v128.load(row), v128.load(above)));
    v128.store(row, i8x16.add(v128.load(row, 16), v128.load(above, 16)), 16);
  }
}

function unfilterAverage(row: usize, above: usize, bytes: usize, left: v128): void {
  for (let x: usize = 0; x < bytes; x += 4) {
    left = i8x16.add(v128.load32_zero(row + x), average(left, v128.load32_zero(above + x)));
    v128.store32_lane(row + x, left, 0);
  }
}

/** While the left pixel equals the corner, Paeth predicts the one above, so a run of zeroes is a copy. */
function unfilterPaeth(row: usize, above: usize, bytes: usize, edge: v128): void {
  v128.store(row - 16, edge);
  v128.store(above - 16, edge);
  for (let x: usize = 0; x < bytes;) {
    for (; x < bytes && !v128.any_true(v128.load(row + x)); x += 16) v128.store(row + x, v128.load(above + x));
    let left = v128.load32_zero(row + x - 4);
    let corner = v128.load32_zero(above + x - 4);
    while (x < bytes) {
      for (const end = x + 16; x < end; x += 4) {
        const upper = v128.load32_zero(above + x);
        left = addPaethStep(i8x16.add(v128.load32_zero(row + x), corner), left, upper, corner);
        corner = upper;
        v128.store32_lane(row + x, left, 0);
      }
      if (!v128.any_true(v128.xor(left, corner))) break;
      // Under a flat row it predicts the left pixel instead, which is how a box's top edge comes.
      const flat = i32x4.shuffle(corner, corner, 0, 0, 0, 0);
      const fill = i32x4.shuffle(left, left, 0, 0, 0, 0);
      for (; x < bytes && !v128.any_true(v128.or(v128.load(row + x), v128.xor(v128.load(above + x), flat))); x += 16) {
        v128.store(row + x, fill);
      }
    }
  }
}
