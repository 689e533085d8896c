// The transforms that have nothing to choose (RFC 9649, 3.5.3 and 3.5.4).
import { OPAQUE_BLACK } from "../format";
import { greenAsRedAndBlue } from "../predictors";

export function subtractGreen(pixels: usize, count: u32): void {
  const end = pixels + count * 4;
  for (; pixels + 16 <= end; pixels += 16) v128.store(pixels, lessGreen(v128.load(pixels)));
  for (; pixels < end; pixels += 4) v128.store32_lane(pixels, lessGreen(v128.load(pixels)), 0);
}

// @inline
function lessGreen(pixels: v128): v128 {
  return i8x16.sub(pixels, greenAsRedAndBlue(pixels));
}

// @inline
function asPixel(order: usize, index: usize): u32 {
  return OPAQUE_BLACK | ((<u32>load<u8>(order + load<u8>(index))) << 8);
}

function spreadIndices(to: usize, indices: usize, count: u32, order: usize): void {
  const end = indices + count;
  for (; indices + 4 <= end; indices += 4, to += 16) {
    const four = load<u32>(indices);
    if (four == rotl(four, 8)) v128.store(to, i32x4.splat(asPixel(order, indices)));
    else for (let i: u32 = 0; i < 4; i++) store<u32>(to + i * 4, asPixel(order, indices + i));
  }
  for (; indices < end; indices++, to += 4) store<u32>(to, asPixel(order, indices));
}

/** Renumbers rows of byte indices through `order`, and packs `1 << packing` of them into each pixel's green. */
export function packIndices(to: usize, indices: usize, width: u32, rows: u32, order: usize, packing: u32): void {
  if (packing == 0) {
    spreadIndices(to, indices, width * rows, order);
    return;
  }
  const indexBits: u32 = 8 >> packing;
  for (let row: u32 = 0; row < rows; row++) {
    for (const end = indices + width; indices < end; to += 4) {
      let pixel = OPAQUE_BLACK;
      for (let shift: u32 = 8; shift < 16 && indices < end; shift += indexBits) {
        pixel |= (<u32>load<u8>(order + load<u8>(indices++))) << shift;
      }
      store<u32>(to, pixel);
    }
  }
}
