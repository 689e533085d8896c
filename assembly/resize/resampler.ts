import { isOpaque } from "../color/alpha";
import { allocate, create } from "../memory";
import { Axis } from "./axis";
import { ACROSS_DOUBLED, ACROSS_SAMPLES, ACROSS_UNCHANGED, WEIGHT_BITS } from "./constants";
import { doubleSamples, narrowSamples, narrowTranslucent, resizePixels, resizeSamples } from "./horizontal";
import { sumRows, sumTranslucentRows } from "./vertical";

/** Resamples one plane, keeping only the latest rows of its input in a ring. */
@unmanaged
class Resampler {
  across: Axis;
  down: Axis;
  /** One of the `ACROSS_` constants. */
  method: i32;
  weighsAlpha: bool;
  rowBytes: usize;
  ring: usize;
  ringRows: i32;
  ringStride: usize;
  /** The last row to have come that is not wholly opaque. Output from rows past it takes the faster way. */
  lastTranslucent: i32;
  rowList: usize;
  summed: usize;

  @inline
  row(index: i32): usize {
    return this.ring + <usize>(index % this.ringRows) * this.ringStride;
  }
}

export function createResampler(
  across: usize,
  down: usize,
  method: i32,
  weighsAlpha: bool,
  rowBytes: usize,
  ringRows: i32,
): usize {
  const resampler = create<Resampler>();
  resampler.across = changetype<Axis>(across);
  resampler.down = changetype<Axis>(down);
  resampler.method = method;
  resampler.weighsAlpha = weighsAlpha;
  resampler.rowBytes = rowBytes;
  resampler.ringRows = ringRows;
  // An odd number of cache lines, so that the rows of one column do not crowd into one set of the cache.
  resampler.ringStride = ((rowBytes + 63) & ~63) | 64;
  resampler.ring = allocate(resampler.ringStride * ringRows);
  resampler.rowList = allocate(resampler.down.taps << 2);
  resampler.summed = allocate((rowBytes << 1) + (across ? (<usize>resampler.across.taps) << 3 : 0));
  return changetype<usize>(resampler);
}

/** Takes input rows `top` up to `bottom`. */
export function feedResampler(pointer: usize, from: usize, stride: usize, top: i32, bottom: i32): void {
  const resampler = changetype<Resampler>(pointer);
  if (top == 0) resampler.lastTranslucent = -1;
  for (let y = top; y < bottom; y++, from += stride) {
    memory.copy(resampler.row(y), from, resampler.rowBytes);
    if (resampler.weighsAlpha && !isOpaque(from, resampler.rowBytes)) resampler.lastTranslucent = y;
  }
}

function resampleRow(resampler: Resampler, to: usize, y: i32): void {
  const down = resampler.down;
  const start = down.start(y);
  const weights = down.weightsOf(y);
  const method = resampler.method;
  const rowBytes = resampler.rowBytes;
  const summed = resampler.summed;
  if (method == ACROSS_UNCHANGED && load<i32>(weights) == 1 << WEIGHT_BITS) {
    memory.copy(to, resampler.row(start), rowBytes);
    return;
  }

  for (let tap = 0; tap < down.taps; tap++) store<usize>(resampler.rowList + (tap << 2), resampler.row(start + tap));
  const translucent = resampler.lastTranslucent >= start;
  if (translucent) sumTranslucentRows(summed, resampler.rowList, weights, down.taps, rowBytes, WEIGHT_BITS);
  else sumRows(summed, resampler.rowList, weights, down.taps, rowBytes, WEIGHT_BITS, 0);

  if (method == ACROSS_UNCHANGED && translucent) narrowTranslucent(to, summed, rowBytes);
  else if (method == ACROSS_UNCHANGED) narrowSamples(to, summed, rowBytes);
  else if (method == ACROSS_DOUBLED) doubleSamples(to, summed, rowBytes);
  else if (method == ACROSS_SAMPLES) resizeSamples(to, summed, resampler.across);
  else resizePixels(to, summed, resampler.across, translucent);
}

/** Writes output rows from `top`, up to `bottom` or as far as the first `fed` inputs allow. Returns the next row. */
export function drainResampler(pointer: usize, to: usize, stride: usize, top: i32, bottom: i32, fed: i32): i32 {
  const resampler = changetype<Resampler>(pointer);
  const down = resampler.down;
  let y = top;
  for (; y < bottom && down.start(y) + down.taps <= fed; y++, to += stride) resampleRow(resampler, to, y);
  return y;
}
