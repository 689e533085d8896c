// Colour filters on RGBA, four pixels at a time, with a vector of floats from 0 to 255 for each channel.
import { MATRIX_STEP, STEP_FLOATS } from "./constants";

/** Adding this to a float from 0 to 255 rounds it, and leaves the whole number in its low byte. */
const ROUNDER: f32 = 8388608;

// @inline
function channel(pixels: v128, shift: i32): v128 {
  return f32x4.convert_i32x4_s(v128.and(i32x4.shr_u(pixels, shift), i32x4.splat(0xff)));
}

// @inline
function toByte(values: v128, shift: i32): v128 {
  return i32x4.shr_u(i32x4.shl(f32x4.add(values, f32x4.splat(ROUNDER)), 24), 24 - shift);
}

// @inline
function weigh(weights: usize, red: v128, green: v128, blue: v128): v128 {
  const redAndGreen = f32x4.add(
    f32x4.mul(red, v128.load32_splat(weights)),
    f32x4.mul(green, v128.load32_splat(weights, 4)),
  );
  return f32x4.add(
    redAndGreen,
    f32x4.add(f32x4.mul(blue, v128.load32_splat(weights, 8)), v128.load32_splat(weights, 12)),
  );
}

/** Floats that are not negative sort as their bits do, and integers compare faster. */
// @inline
function clamp(values: v128): v128 {
  return i32x4.min_s(i32x4.max_s(values, i32x4.splat(0)), f32x4.splat(255));
}

/** One less HSV's saturation: 1 for a grey, and 0 for a colour that is as vivid as it can be. */
// @inline
function dullness(red: v128, green: v128, blue: v128): v128 {
  const least = i32x4.min_s(i32x4.min_s(red, green), blue);
  const most = i32x4.max_s(i32x4.max_s(red, green), i32x4.max_s(blue, f32x4.splat(1)));
  return f32x4.div(least, most);
}

// @inline
function pushAway(values: v128, gray: v128, gain: v128): v128 {
  return f32x4.add(values, f32x4.mul(f32x4.sub(values, gray), gain));
}

/** Applies `count` steps in turn, clamping after each. Alpha is left as it is. */
export function adjustRows(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  width: usize,
  rows: usize,
  steps: usize,
  count: usize,
): void {
  const end = steps + count * STEP_FLOATS * 4;
  for (let row: usize = 0; row < rows; row++, to += toStride, from += fromStride) {
    for (let x: usize = 0; x < width * 4; x += 16) {
      const pixels = v128.load(from + x);
      let red = channel(pixels, 0);
      let green = channel(pixels, 8);
      let blue = channel(pixels, 16);
      for (let step = steps; step < end; step += STEP_FLOATS * 4) {
        const first = weigh(step + 4, red, green, blue);
        if (load<f32>(step) == <f32>MATRIX_STEP) {
          const second = weigh(step + 20, red, green, blue);
          blue = clamp(weigh(step + 36, red, green, blue));
          green = clamp(second);
          red = clamp(first);
        } else {
          const gain = f32x4.mul(dullness(red, green, blue), v128.load32_splat(step, 20));
          red = clamp(pushAway(red, first, gain));
          green = clamp(pushAway(green, first, gain));
          blue = clamp(pushAway(blue, first, gain));
        }
      }
      const alpha = v128.and(pixels, i32x4.splat(0xff000000));
      v128.store(to + x, v128.or(v128.or(toByte(red, 0), toByte(green, 8)), v128.or(toByte(blue, 16), alpha)));
    }
  }
}
