// A histogram counts the symbols of all five codes, one alphabet after another, as u32.
import { DISTANCE_SYMBOLS } from "../constants";

export const RED: u32 = 0;
export const BLUE: u32 = 256;
export const ALPHA: u32 = 512;
export const DISTANCE: u32 = 768;
/** Last, because its length depends on the colour cache. */
export const GREEN: u32 = DISTANCE + DISTANCE_SYMBOLS;

/** Prices are bytes, in eighths of a bit. */
export const BIT: u32 = 8;
const HIGHEST_PRICE: f32 = 15;
const PRICE_IN_EMPTY_CODE: f32 = 6;
/** About what it takes to store a code, and each length in it. */
const BITS_A_CODE: f32 = 30;
const BITS_A_LENGTH: f32 = 3.5;

// @inline
export function alphabetEnd(start: u32, symbols: u32): u32 {
  return start == GREEN ? symbols : min(start + 256, GREEN);
}

// @inline
export function count(histogram: usize, symbol: u32): void {
  store<u32>(histogram + (symbol << 2), load<u32>(histogram + (symbol << 2)) + 1);
}

/** To within 0.001: the exponent, and a cubic in the mantissa. */
// @inline
function log2(values: v128): v128 {
  const exponent = f32x4.convert_i32x4_s(i32x4.sub(i32x4.shr_u(values, 23), i32x4.splat(127)));
  const fraction = f32x4.mul(
    f32x4.convert_i32x4_s(v128.and(values, i32x4.splat(0x7fffff))),
    f32x4.splat(1.0 / 0x800000),
  );
  let sum = f32x4.add(f32x4.mul(fraction, f32x4.splat(0.1564)), f32x4.splat(-0.5773));
  sum = f32x4.add(f32x4.mul(fraction, sum), f32x4.splat(1.4209));
  return f32x4.add(exponent, f32x4.mul(fraction, sum));
}

// @inline
export function log2Of(value: f32): f32 {
  return f32x4.extract_lane(log2(f32x4.splat(value)), 0);
}

// @inline
export function sumOfLanes(lanes: v128): u32 {
  const pairs = i32x4.add(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

// @inline
function countsAt(histogram: usize, symbol: u32): v128 {
  return v128.load(histogram + (symbol << 2));
}

function totalOf(histogram: usize, start: u32, end: u32): u32 {
  let sums = i32x4.splat(0);
  for (let symbol = start; symbol < end; symbol += 4) sums = i32x4.add(sums, countsAt(histogram, symbol));
  return sumOfLanes(sums);
}

/** A prefix code gives each symbol a bit at least, unless it is the only one. */
// @inline
function bitsEach(counts: v128, total: u32): v128 {
  const seen = f32x4.pmax(f32x4.convert_i32x4_s(counts), f32x4.splat(0.25));
  const bits = f32x4.pmax(log2(f32x4.div(f32x4.splat(<f32>total), seen)), f32x4.splat(1));
  return v128.andnot(bits, i32x4.eq(counts, i32x4.splat(total)));
}

/** Writes each symbol's price, `stride` bytes apart. */
export function priceSymbols(prices: usize, stride: u32, histogram: usize, symbols: u32): void {
  for (let start: u32 = 0; start < symbols; start = alphabetEnd(start, symbols)) {
    const end = alphabetEnd(start, symbols);
    const total = totalOf(histogram, start, end);
    for (let symbol = start; symbol < end; symbol += 4, prices += 4 * stride) {
      const bits = total ? bitsEach(countsAt(histogram, symbol), total) : f32x4.splat(PRICE_IN_EMPTY_CODE);
      const capped = f32x4.pmin(bits, f32x4.splat(HIGHEST_PRICE));
      // Adding 2 ** 23 leaves the nearest whole number in the low bits.
      const rounded = f32x4.add(f32x4.mul(capped, f32x4.splat(<f32>BIT)), f32x4.splat(0x800000));
      v128.store8_lane(prices, rounded, 0);
      v128.store8_lane(prices + stride, rounded, 4);
      v128.store8_lane(prices + 2 * stride, rounded, 8);
      v128.store8_lane(prices + 3 * stride, rounded, 12);
    }
  }
}

/** About how many bits a histogram's codes and symbols take, without the symbols' extra bits. */
export function estimateBits(histogram: usize, symbols: u32): f32 {
  let sums = f32x4.splat((5 * BITS_A_CODE) / 4);
  for (let start: u32 = 0; start < symbols; start = alphabetEnd(start, symbols)) {
    const end = alphabetEnd(start, symbols);
    const total = totalOf(histogram, start, end);
    for (let symbol = start; symbol < end; symbol += 4) {
      const counts = countsAt(histogram, symbol);
      if (!v128.any_true(counts)) continue;
      const lengths = v128.andnot(f32x4.splat(BITS_A_LENGTH), i32x4.eq(counts, i32x4.splat(0)));
      sums = f32x4.add(sums, f32x4.add(lengths, f32x4.mul(f32x4.convert_i32x4_s(counts), bitsEach(counts, total))));
    }
  }
  const pairs = f32x4.add(sums, f32x4.shuffle(sums, sums, 2, 3, 0, 1));
  return f32x4.extract_lane(pairs, 0) + f32x4.extract_lane(pairs, 1);
}

export function addHistograms(to: usize, a: usize, b: usize, symbols: u32): void {
  for (let symbol: u32 = 0; symbol < symbols; symbol += 4) {
    v128.store(to + (symbol << 2), i32x4.add(countsAt(a, symbol), countsAt(b, symbol)));
  }
}
