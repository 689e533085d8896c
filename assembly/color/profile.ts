// The stages that take a row from a profile's colours to sRGB. Between stages, a pixel is one vector of floats.
import { ENTRY_BYTES, LINEAR_STEPS, TONE_STEPS } from "./constants";

const TABLE_BYTES = 256 * ENTRY_BYTES;
const CURVE_BYTES = (TONE_STEPS + 2) * 4;
/** Adding this to a float that is not negative rounds it, and leaves the whole number in its low bits. */
const ROUNDER: f32 = 8388608;

// @inline
function entry(tables: usize, channel: i32, sample: usize): usize {
  return tables + channel * TABLE_BYTES + <usize>load<u8>(sample) * ENTRY_BYTES;
}

/** Takes NaN to 0. */
// @inline
function clampUnit(values: v128): v128 {
  return f32x4.pmin(f32x4.pmax(f32x4.splat(0), values), f32x4.splat(1));
}

// @inline
function addScaled(sum: v128, values: v128, weight: v128): v128 {
  return f32x4.add(sum, f32x4.mul(values, weight));
}

/** Curves and then a matrix: each channel's table holds what that channel adds to the result. */
export function sumChannels(colors: usize, rgba: usize, width: usize, tables: usize): void {
  for (const end = rgba + width * 4; rgba < end; rgba += 4, colors += 16) {
    const redAndGreen = f32x4.add(v128.load(entry(tables, 0, rgba)), v128.load(entry(tables, 1, rgba + 1)));
    v128.store(colors, f32x4.add(redAndGreen, v128.load(entry(tables, 2, rgba + 2))));
  }
}

// @inline
function node(at: usize): v128 {
  return f32x4.convert_i32x4_s(v128.load16x4_u(at));
}

// @inline
function fraction(move: u64): v128 {
  return i32x4.splat(<i32>(move >> 32));
}

/** Tetrahedral interpolation: from a cell's near corner to its far one, along the longest move first. */
// @inline
function walkCell(corner: usize, long: u64, middle: u64, short: u64): v128 {
  const first = node(corner);
  const second = node(corner + <usize>long);
  const third = node(corner + <usize>long + <usize>middle);
  const fourth = node(corner + <usize>long + <usize>middle + <usize>short);
  let color = addScaled(first, f32x4.sub(second, first), fraction(long));
  color = addScaled(color, f32x4.sub(third, second), fraction(middle));
  return addScaled(color, f32x4.sub(fourth, third), fraction(short));
}

/**
 * Curves and then a grid of 16-bit nodes, with a fourth axis if there is a row of `black`. A table entry is a move
 * (the stride to the next node, then the float fraction of it, so that moves sort as 64-bit numbers) and an offset.
 */
export function interpolateGrid(
  colors: usize,
  rgba: usize,
  black: usize,
  width: usize,
  tables: usize,
  grid: usize,
): void {
  for (let x: usize = 0; x < width; x++, rgba += 4, colors += 16) {
    const a = entry(tables, 0, rgba);
    const b = entry(tables, 1, rgba + 1);
    const c = entry(tables, 2, rgba + 2);
    const higher = max(load<u64>(a), load<u64>(b));
    const lower = min(load<u64>(a), load<u64>(b));
    const long = max(higher, load<u64>(c));
    const middle = max(lower, min(higher, load<u64>(c)));
    const short = min(lower, load<u64>(c));
    const k = black ? entry(tables, 3, black + x) : 0;
    let corner = grid + load<u32>(a, 8) + load<u32>(b, 8) + load<u32>(c, 8);
    if (black) corner += load<u32>(k, 8);
    let color = walkCell(corner, long, middle, short);
    if (black) {
      const beyond = walkCell(corner + load<u32>(k), long, middle, short);
      color = addScaled(color, f32x4.sub(beyond, color), v128.load32_splat(k, 4));
    }
    v128.store(colors, f32x4.mul(color, f32x4.splat(1.0 / 65535)));
  }
}

/** Each of the three curves is sampled from 0 to 1 in `TONE_STEPS`, with its last sample twice. */
export function applyCurves(colors: usize, width: usize, curves: usize): void {
  const starts = i32x4.add(i32x4.splat(<i32>curves), i32x4(0, CURVE_BYTES, 2 * CURVE_BYTES, 0));
  for (const end = colors + width * 16; colors < end; colors += 16) {
    const position = f32x4.mul(clampUnit(v128.load(colors)), f32x4.splat(<f32>TONE_STEPS));
    const whole = f32x4.floor(position);
    const at = i32x4.add(starts, i32x4.shr_u(i32x4.shl(f32x4.add(whole, f32x4.splat(ROUNDER)), 16), 14));
    // Each load takes a sample and the next: below, above, below, above.
    const firstTwo = v128.load64_lane(i32x4.extract_lane(at, 1), v128.load64_zero(i32x4.extract_lane(at, 0)), 1);
    const last = v128.load64_zero(i32x4.extract_lane(at, 2));
    const below = v128.shuffle<f32>(firstTwo, last, 0, 2, 4, 6);
    const above = v128.shuffle<f32>(firstTwo, last, 1, 3, 5, 7);
    v128.store(colors, addScaled(below, f32x4.sub(above, below), f32x4.sub(position, whole)));
  }
}

/** The matrix is three columns and an offset, of a vector each. */
export function applyMatrix(colors: usize, width: usize, matrix: usize): void {
  for (const end = colors + width * 16; colors < end; colors += 16) {
    let sum = addScaled(v128.load(matrix, 48), v128.load(matrix), v128.load32_splat(colors));
    sum = addScaled(sum, v128.load(matrix, 16), v128.load32_splat(colors, 4));
    v128.store(colors, addScaled(sum, v128.load(matrix, 32), v128.load32_splat(colors, 8)));
  }
}

/** Undoes CIELAB's cube root, which is a straight line near black. */
export function undoLabCurve(colors: usize, width: usize): void {
  for (const end = colors + width * 16; colors < end; colors += 16) {
    const root = v128.load(colors);
    const cube = f32x4.mul(f32x4.mul(root, root), root);
    const line = f32x4.mul(f32x4.sub(root, f32x4.splat(4.0 / 29)), f32x4.splat(108.0 / 841));
    v128.store(colors, v128.bitselect(cube, line, f32x4.gt(root, f32x4.splat(6.0 / 29))));
  }
}

/** Codes linear sRGB through a table of `LINEAR_STEPS`, with the alpha of `source`. It overwrites `colors`. */
export function encodeSrgb(to: usize, colors: usize, source: usize, width: usize, table: usize): void {
  const end = colors + width * 16;
  // Addresses go through memory, since loading a lane costs less than extracting it.
  const start = i32x4.sub(i32x4.splat(<i32>table), f32x4.splat(ROUNDER));
  for (let at = colors; at < end; at += 16) {
    const index = addScaled(f32x4.splat(ROUNDER), clampUnit(v128.load(at)), f32x4.splat(<f32>LINEAR_STEPS));
    v128.store(at, i32x4.add(index, start));
  }
  for (let at = colors; at < end; at += 16, to += 4, source += 4) {
    const red = <u32>load<u8>(load<u32>(at));
    const green = <u32>load<u8>(load<u32>(at, 4));
    const blue = <u32>load<u8>(load<u32>(at, 8));
    store<u32>(to, red | (green << 8) | (blue << 16) | (load<u32>(source) & 0xff000000));
  }
}

/** Maps a row of grey through the green of 256 RGBA pixels. */
export function mapGrays(to: usize, from: usize, width: usize, ramp: usize): void {
  for (let x: usize = 0; x < width; x++) store<u8>(to + x, load<u8>(ramp + <usize>load<u8>(from + x) * 4, 1));
}
