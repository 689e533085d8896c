// How each sample of a grey picture differs from its four neighbours, summed over tiles.
import { TILE_FLOATS, TILE_WIDTH } from "./constants";

/** A difference up to this is shading or grain, and a larger one is an edge. */
const SHADING: i8 = 12;

// @inline
function distance(a: v128, b: v128): v128 {
  return v128.or(i8x16.sub_sat_u(a, b), i8x16.sub_sat_u(b, a));
}

// @inline
function squares(bytes: v128): v128 {
  const low = i16x8.extend_low_i8x16_u(bytes);
  const high = i16x8.extend_high_i8x16_u(bytes);
  return i32x4.add(i32x4.dot_i16x8_s(low, low), i32x4.dot_i16x8_s(high, high));
}

// @inline
function total(sums: v128): i32 {
  const pairs = i32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
  return i32x4.extract_lane(pairs, 0) + i32x4.extract_lane(pairs, 1);
}

// @inline
function byteTotal(counts: v128): i32 {
  return total(i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts)));
}

// @inline
function highest(bytes: v128): u8 {
  bytes = i8x16.max_u(bytes, i32x4.shuffle(bytes, bytes, 2, 3, 0, 1));
  bytes = i8x16.max_u(bytes, i64x2.shr_u(bytes, 32));
  bytes = i8x16.max_u(bytes, i64x2.shr_u(bytes, 16));
  return i8x16.extract_lane_u(i8x16.max_u(bytes, i64x2.shr_u(bytes, 8)), 0);
}

/**
 * Measures the tiles of a strip that is at least 3 rows by `TILE_WIDTH + 2`, and gives the end of what it wrote.
 * For each: the mean squares of the steps to the four neighbours and of the spans between opposite ones, the shares
 * of samples that are flat and that are shaded, and the least and greatest sample.
 */
export function measureTiles(tiles: usize, strip: usize, stride: usize, width: usize, rows: usize): usize {
  const inner = width - 2;
  const perSample = <f32>1 / <f32>((rows - 2) * TILE_WIDTH);
  const shading = i8x16.splat(SHADING);
  const zero = i8x16.splat(0);
  for (let x: usize = 0; x < inner; x += TILE_WIDTH, tiles += TILE_FLOATS * 4) {
    const top = strip + 1 + min(x, inner - TILE_WIDTH);
    let above = v128.load(top);
    let here = v128.load(top + stride);
    let least = above;
    let most = above;
    let steps = zero;
    let spans = zero;
    let flat = zero;
    let gentle = zero;
    for (let at = top + stride; at < top + (rows - 1) * stride; at += stride) {
      const left = v128.load(at - 1);
      const right = v128.load(at + 1);
      const below = v128.load(at + stride);
      const across = distance(here, right);
      const down = distance(here, below);
      const back = distance(here, left);
      const up = distance(here, above);
      steps = i32x4.add(steps, i32x4.add(squares(across), squares(down)));
      steps = i32x4.add(steps, i32x4.add(squares(back), squares(up)));
      spans = i32x4.add(spans, i32x4.add(squares(distance(left, right)), squares(distance(above, below))));
      const largest = i8x16.max_u(i8x16.max_u(across, down), i8x16.max_u(back, up));
      flat = i8x16.sub(flat, i8x16.eq(largest, zero));
      gentle = i8x16.sub(gentle, i8x16.le_u(largest, shading));
      least = i8x16.min_u(least, here);
      most = i8x16.max_u(most, here);
      above = here;
      here = below;
    }
    store<f32>(tiles, <f32>total(steps) * perSample);
    store<f32>(tiles, <f32>total(spans) * perSample, 4);
    store<f32>(tiles, <f32>byteTotal(flat) * perSample, 8);
    store<f32>(tiles, <f32>byteTotal(i8x16.sub(gentle, flat)) * perSample, 12);
    store<f32>(tiles, <f32>(255 - highest(v128.not(i8x16.min_u(least, here)))), 16);
    store<f32>(tiles, <f32>highest(i8x16.max_u(most, here)), 20);
  }
  return tiles;
}
