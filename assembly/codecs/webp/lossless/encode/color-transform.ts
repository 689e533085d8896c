// Fits, for each tile, how much of red follows from green, and of blue from both (RFC 9649, 3.5.2), by least squares.
import { OPAQUE_BLACK, tilesAcross } from "../format";
import { greenFactors, redFactors, shareOfGreen, shareOfRed } from "../predictors";
import { sumOfLanes } from "./histogram";
import { RESIDUAL_BIT, residualCost } from "./residual-cost";

/** About what a new element costs. */
const CHANGE_COST: u32 = 16 * RESIDUAL_BIT;
/** Factors are in 32nds, and only multiples of this are used, which makes them cheaper to store. */
const FACTOR_STEP: f32 = 2;
/** Pixels with a larger residual are left out of the fit, which they would otherwise rule. */
const LARGEST_FITTED: i8 = 24;

// @inline
function transformed(pixels: v128, ofGreen: v128, ofRed: v128): v128 {
  return i8x16.sub(i8x16.sub(pixels, shareOfGreen(pixels, ofGreen)), shareOfRed(pixels, ofRed));
}

// @inline
function toFactor(slope: f32): u32 {
  return <i32>(nearest<f32>(min<f32>(max<f32>(slope, -3.9), 3.9) * (32 / FACTOR_STEP)) * FACTOR_STEP) & 255;
}

// @inline
function total(sums: v128): f32 {
  return <f32>(<i32>sumOfLanes(sums));
}

/** The tile's rows are `bytes` long and `step` apart, from `row` up to `end`. */
function fitElement(row: usize, end: usize, bytes: u32, step: u32): u32 {
  let greenGreen = i32x4.splat(0);
  let greenRed = greenGreen;
  let greenBlue = greenGreen;
  let redRed = greenGreen;
  let redBlue = greenGreen;
  for (; row < end; row += step) {
    for (let at = row; at + 16 <= row + bytes; at += 16) {
      const all = v128.load(at);
      const fitted = i32x4.eq(i8x16.sub_sat_u(i8x16.abs(all), i8x16.splat(LARGEST_FITTED)), i32x4.splat(0));
      const pixels = v128.and(all, fitted);
      // Each product has one factor whose upper 16 bits are zero.
      const green = v128.and(i16x8.shr_s(pixels, 8), i32x4.splat(0xffff));
      const blue = i16x8.shr_s(i16x8.shl(pixels, 8), 8);
      const red = i32x4.shr_u(blue, 16);
      greenGreen = i32x4.add(greenGreen, i32x4.dot_i16x8_s(green, green));
      greenRed = i32x4.add(greenRed, i32x4.dot_i16x8_s(green, red));
      greenBlue = i32x4.add(greenBlue, i32x4.dot_i16x8_s(green, blue));
      redRed = i32x4.add(redRed, i32x4.dot_i16x8_s(red, red));
      redBlue = i32x4.add(redBlue, i32x4.dot_i16x8_s(red, blue));
    }
  }
  // The ones keep a flat tile, or one whose red is its green, from dividing by zero.
  const gg = total(greenGreen) + 1;
  const gr = total(greenRed);
  const gb = total(greenBlue);
  const redOfGreen = gr / gg;
  const blueOfRed = (total(redBlue) - redOfGreen * gb) / (max<f32>(total(redRed) - redOfGreen * gr, 0) + 1);
  const blueOfGreen = (gb - blueOfRed * gr) / gg;
  return OPAQUE_BLACK | (toFactor(blueOfRed) << 16) | (toFactor(blueOfGreen) << 8) | toFactor(redOfGreen);
}

function costWith(element: u32, row: usize, end: usize, bytes: u32, step: u32): u32 {
  const ofGreen = greenFactors(element);
  const ofRed = redFactors(element);
  let sums = i16x8.splat(0);
  for (; row < end; row += step) {
    for (let at = row; at + 16 <= row + bytes; at += 16) {
      sums = i16x8.add(sums, residualCost(transformed(v128.load(at), ofGreen, ofRed)));
    }
  }
  return sumOfLanes(i32x4.extadd_pairwise_i16x8_u(sums));
}

function apply(element: u32, row: usize, end: usize, bytes: u32, stride: u32): void {
  const ofGreen = greenFactors(element);
  const ofRed = redFactors(element);
  for (; row < end; row += stride) {
    let at = row;
    for (; at + 16 <= row + bytes; at += 16) v128.store(at, transformed(v128.load(at), ofGreen, ofRed));
    for (; at < row + bytes; at += 4) v128.store32_lane(at, transformed(v128.load(at), ofGreen, ofRed), 0);
  }
}

/**
 * Transforms one row of tiles, of up to 32 pixels a side, in place, judging by every `rowStep`th row. Notes the
 * elements in `tiles`, and returns whether any does anything.
 */
export function applyColorTransform(
  pixels: usize,
  width: u32,
  top: u32,
  bottom: u32,
  tiles: usize,
  tileBits: u32,
  rowStep: u32,
): bool {
  const stride = width * 4;
  const step = stride * rowStep;
  const across = tilesAcross(width, tileBits);
  let tile = tiles + (top >> tileBits) * across * 4;
  let element = top ? load<u32>(tile - across * 4) : OPAQUE_BLACK;
  let isUsed = false;
  for (let offset: u32 = 0; offset < stride; offset += 4 << tileBits, tile += 4) {
    const row = pixels + top * stride + offset;
    const end = pixels + bottom * stride;
    const bytes = min<u32>(4 << tileBits, stride - offset);
    const fitted = fitElement(row, end, bytes, step);
    if (fitted != element) {
      const cost = costWith(fitted, row, end, bytes, step) + CHANGE_COST / rowStep;
      if (cost < costWith(element, row, end, bytes, step)) element = fitted;
    }
    store<u32>(tile, element);
    if (element == OPAQUE_BLACK) continue;
    apply(element, row, end, bytes, stride);
    isUsed = true;
  }
  return isUsed;
}
