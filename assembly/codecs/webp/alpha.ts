// The alpha plane that goes with a lossy frame (RFC 9649, 2.7.1.2).
import { isOpaque } from "../../color/alpha";

const HORIZONTAL = 1;
const VERTICAL = 2;

/** Takes the green of each lossless pixel, which is where alpha is coded. */
export function extractGreen(to: usize, from: usize, count: u32): void {
  for (const end = to + count; to < end; to += 8, from += 32) {
    const greens = i8x16.shuffle(
      v128.load(from),
      v128.load(from, 16),
      1,
      5,
      9,
      13,
      17,
      21,
      25,
      29,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
      0,
    );
    v128.store64_lane(to, greens, 0);
  }
}

/** Undoes a filter in place. The row before `plane` carries the last row of one call over to the next, and starts as 0. */
export function unfilterAlpha(plane: usize, width: u32, top: u32, rows: u32, filter: u32): void {
  const carried = plane - width;
  for (let y = top; y < top + rows; y++, plane += width) {
    const above = plane - width;
    let left = <i32>load<u8>(above);
    if (y == 0 || filter == HORIZONTAL) {
      for (let x: u32 = 0; x < width; x++) {
        left += load<u8>(plane + x);
        store<u8>(plane + x, left);
      }
    } else if (filter == VERTICAL) {
      for (let x: u32 = 0; x < width; x++) store<u8>(plane + x, load<u8>(plane + x) + load<u8>(above + x));
    } else {
      for (let x: u32 = 0, aboveLeft = left; x < width; x++) {
        const over = <i32>load<u8>(above + x);
        left = (min(max(left + over - aboveLeft, 0), 255) + <i32>load<u8>(plane + x)) & 255;
        aboveLeft = over;
        store<u8>(plane + x, left);
      }
    }
  }
  memory.copy(carried, plane - width, width);
}

/** Copies RGBA rows, with alpha from a plane whose rows have no gap. */
export function mergeAlpha(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  plane: usize,
  width: u32,
  rows: u32,
): void {
  for (let row: u32 = 0; row < rows; row++, to += toStride, from += fromStride, plane += width) {
    for (let x: u32 = 0; x < width; x += 4) {
      const alphas = i32x4.shl(i32x4.extend_low_i16x8_u(v128.load8x8_u(plane + x)), 24);
      v128.store(to + x * 4, v128.or(alphas, v128.and(v128.load(from + x * 4), i32x4.splat(0xffffff))));
    }
  }
}

/** Whether any pixel of these RGBA rows is less than opaque. */
export function hasAlpha(pixels: usize, stride: usize, width: u32, rows: u32): bool {
  for (; rows > 0; rows--, pixels += stride) if (!isOpaque(pixels, width * 4)) return true;
  return false;
}

/** Turns the alpha of RGBA rows into grey pixels with no gap between rows: once green is subtracted, it alone is left. */
export function alphaAsGray(to: usize, from: usize, stride: usize, width: u32, rows: u32): void {
  for (; rows > 0; rows--, to += width * 4, from += stride) {
    for (let offset: u32 = 0; offset < width * 4; offset += 16) {
      const alphas = i8x16(3, 3, 3, -1, 7, 7, 7, -1, 11, 11, 11, -1, 15, 15, 15, -1);
      v128.store(to + offset, v128.or(i8x16.swizzle(v128.load(from + offset), alphas), i32x4.splat(0xff000000)));
    }
  }
}
