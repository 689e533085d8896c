// Between tiles, in VP8's studio range (luma 16 to 235, chroma 16 to 240), and a strip's planes, in full range.

import { zipLow64 } from "../../../lanes";
import { allocate, create } from "../../../memory";
import { LANES } from "./lanes";
import { BLOCK, CHROMA_START, groupStep, groupToLines, linesToGroup, TILE } from "./tile";

export const BLACK: i16 = 16;
export const NEUTRAL: i16 = 128;
// Half of each ratio of ranges, in 15 fractional bits.
export const LUMA_EXPANSION: i16 = 19077;
const CHROMA_EXPANSION: i16 = 18651;
const LUMA_CONTRACTION: i16 = 14071;
const CHROMA_CONTRACTION: i16 = 14392;

/** (sample - from) * gain + to. */
// @inline
function rescale(samples: v128, from: i16, gain: i16, to: i16): v128 {
  const low = i16x8.sub(i16x8.extend_low_i8x16_u(samples), i16x8.splat(from));
  const high = i16x8.sub(i16x8.extend_high_i8x16_u(samples), i16x8.splat(from));
  return i8x16.narrow_i16x8_u(
    i16x8.add(i16x8.q15mulr_sat_s(i16x8.add(low, low), i16x8.splat(gain)), i16x8.splat(to)),
    i16x8.add(i16x8.q15mulr_sat_s(i16x8.add(high, high), i16x8.splat(gain)), i16x8.splat(to)),
  );
}

/** Where a strip's planes are, and room for a tile's lines on their way. */
@unmanaged
export class Planes {
  luma: usize;
  lumaStride: u32;
  blue: usize;
  blueStride: u32;
  red: usize;
  redStride: u32;
  width: u32;
  rows: u32;
  lines: usize;
}

/** Writes a row of macroblocks. Unless `expands`, the samples stay in studio range. */
export function tilesToPlanes(tiles: usize, planes: Planes, expands: bool): void {
  const lines = planes.lines;
  const rows = planes.rows;
  const lumaStride = planes.lumaStride;
  for (let x: u32 = 0, tile = tiles; x < planes.width; x += 16, tile += TILE) {
    for (let group: u32 = 0; group < 4; group++) {
      groupToLines(tile + group * groupStep(false, false), lines + group * 4 * BLOCK, false, false);
    }
    for (let row: u32 = 0, to = planes.luma + x; row < rows; row++, to += lumaStride) {
      const line = v128.load(lines + row * BLOCK);
      v128.store(to, expands ? rescale(line, BLACK, LUMA_EXPANSION, 0) : line);
    }
    for (let group: u32 = 0; group < 2; group++) {
      groupToLines(tile + CHROMA_START + group * groupStep(true, false), lines + group * 4 * BLOCK, true, false);
    }
    for (let row: u32 = 0; row * 2 < rows; row++) {
      let line = v128.load(lines + row * BLOCK);
      if (expands) line = rescale(line, NEUTRAL, CHROMA_EXPANSION, NEUTRAL);
      v128.store64_lane(planes.blue + row * planes.blueStride + x / 2, line, 0);
      v128.store64_lane(planes.red + row * planes.redStride + x / 2, line, 1);
    }
  }
}

/** Reads the macroblock in column `column`. Past the picture's right side and bottom, the last samples are repeated. */
export function planesToTile(planes: Planes, column: u32, tile: usize): void {
  const lines = planes.lines;
  const lastRow = planes.rows - 1;
  const last = min<u32>(planes.width - column * 16 - 1, 15);
  const lumaLanes = i8x16.min_u(v128.load(LANES), i8x16.splat(<i8>last));
  const chromaLanes = i8x16.min_u(
    v128.load(LANES),
    zipLow64(i8x16.splat(<i8>(last / 2)), i8x16.splat(<i8>(last / 2 + 8))),
  );
  for (let row: u32 = 0; row < 16; row++) {
    const line = v128.load(planes.luma + min(row, lastRow) * planes.lumaStride + column * 16);
    v128.store(lines + row * BLOCK, rescale(i8x16.swizzle(line, lumaLanes), 0, LUMA_CONTRACTION, BLACK));
  }
  for (let group: u32 = 0; group < 4; group++) {
    linesToGroup(lines + group * 4 * BLOCK, tile + group * groupStep(false, false), false, false);
  }
  for (let row: u32 = 0; row < 8; row++) {
    const from = min(row, lastRow / 2);
    const blue = v128.load64_zero(planes.blue + from * planes.blueStride + column * 8);
    const line = v128.load64_lane(planes.red + from * planes.redStride + column * 8, blue, 1);
    v128.store(lines + row * BLOCK, rescale(i8x16.swizzle(line, chromaLanes), NEUTRAL, CHROMA_CONTRACTION, NEUTRAL));
  }
  for (let group: u32 = 0; group < 2; group++) {
    linesToGroup(lines + group * 4 * BLOCK, tile + CHROMA_START + group * groupStep(true, false), true, false);
  }
}

export function vp8CreatePlanes(width: u32): usize {
  const planes = create<Planes>();
  planes.width = width;
  planes.lines = allocate(16 * BLOCK);
  return changetype<usize>(planes);
}

export function vp8SetPlanes(
  pointer: usize,
  rows: u32,
  luma: usize,
  lumaStride: u32,
  blue: usize,
  blueStride: u32,
  red: usize,
  redStride: u32,
): void {
  const planes = changetype<Planes>(pointer);
  planes.rows = rows;
  planes.luma = luma;
  planes.lumaStride = lumaStride;
  planes.blue = blue;
  planes.blueStride = blueStride;
  planes.red = red;
  planes.redStride = redStride;
}
