import { isOpaque } from "../color/alpha";
import { allocate, create } from "../memory";
import { Axis } from "./axis";
import { BLOCK_BYTES, copyWithChanges, hasChanged } from "./changes";
import { ACROSS_DOUBLED, ACROSS_PIXELS, ACROSS_UNCHANGED, WEIGHT_BITS } from "./constants";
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
  lastFed: i32;
  rowList: usize;
  summed: usize;
  /** For `ACROSS_PIXELS`: the blocks in a row, and the last output row with whether it was weighted by alpha. */
  blocks: usize;
  output: usize;
  wasTranslucent: bool;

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
  if (method == ACROSS_PIXELS) {
    resampler.blocks = (rowBytes + BLOCK_BYTES - 1) / BLOCK_BYTES;
    resampler.output = allocate(resampler.across.length << 2);
  }
  // An odd number of cache lines, so that the rows of one column do not crowd into one set of the cache.
  resampler.ringStride = ((max(rowBytes, resampler.blocks * (BLOCK_BYTES + 4)) + 63) & ~63) | 64;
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
    if (resampler.blocks) copyWithChanges(resampler.row(y), from, resampler.row(max(y - 1, 0)), resampler.blocks, y);
    else memory.copy(resampler.row(y), from, resampler.rowBytes);
    if (resampler.weighsAlpha && !isOpaque(from, resampler.rowBytes)) resampler.lastTranslucent = y;
  }
  resampler.lastFed = bottom - 1;
}

/** The first pass, for the bytes of a row from `left` up to `right`. */
function sumSpan(resampler: Resampler, y: i32, left: usize, right: usize, translucent: bool): void {
  const down = resampler.down;
  const to = resampler.summed;
  if (translucent) sumTranslucentRows(to, resampler.rowList, down.weightsOf(y), down.taps, left, right, WEIGHT_BITS);
  else sumRows(to, resampler.rowList, down.weightsOf(y), down.taps, left, right, WEIGHT_BITS, 0);
}

/** Makes `output` into row `y`, by resampling only where that may differ from the row above. */
function updatePixels(resampler: Resampler, y: i32, translucent: bool): void {
  const across = resampler.across;
  const down = resampler.down;
  const blocks = resampler.blocks;
  const since = y > 0 && translucent == resampler.wasTranslucent ? down.start(y - 1) : -1;
  const row = resampler.row(min(down.start(y) + down.taps - 1, resampler.lastFed));
  resampler.wasTranslucent = translucent;
  for (let block: usize = 0; block < blocks; block++) {
    if (!hasChanged(row, blocks, block, since)) continue;
    const left = block * BLOCK_BYTES;
    while (block < blocks && hasChanged(row, blocks, block, since)) block++;
    const right = min(block * BLOCK_BYTES, resampler.rowBytes);
    sumSpan(resampler, y, left, right, translucent);
    const first = across.firstFrom(<i32>(left >> 2) - across.taps + 1);
    resizePixels(resampler.output, resampler.summed, across, first, across.firstFrom(<i32>(right >> 2)), translucent);
  }
}

function resampleRow(resampler: Resampler, to: usize, y: i32): void {
  const down = resampler.down;
  const start = down.start(y);
  const method = resampler.method;
  const rowBytes = resampler.rowBytes;
  const summed = resampler.summed;
  if (method == ACROSS_UNCHANGED && load<i32>(down.weightsOf(y)) == 1 << WEIGHT_BITS) {
    memory.copy(to, resampler.row(start), rowBytes);
    return;
  }

  for (let tap = 0; tap < down.taps; tap++) store<usize>(resampler.rowList + (tap << 2), resampler.row(start + tap));
  const translucent = resampler.lastTranslucent >= start;
  if (method == ACROSS_PIXELS) {
    updatePixels(resampler, y, translucent);
    memory.copy(to, resampler.output, resampler.across.length << 2);
    return;
  }

  sumSpan(resampler, y, 0, rowBytes, translucent);
  if (method == ACROSS_UNCHANGED && translucent) narrowTranslucent(to, summed, rowBytes);
  else if (method == ACROSS_UNCHANGED) narrowSamples(to, summed, rowBytes);
  else if (method == ACROSS_DOUBLED) doubleSamples(to, summed, rowBytes);
  else resizeSamples(to, summed, resampler.across);
}

/** Writes output rows from `top`, up to `bottom` or as far as the first `fed` inputs allow. Returns the next row. */
export function drainResampler(pointer: usize, to: usize, stride: usize, top: i32, bottom: i32, fed: i32): i32 {
  const resampler = changetype<Resampler>(pointer);
  const down = resampler.down;
  let y = top;
  for (; y < bottom && down.start(y) + down.taps <= fed; y++, to += stride) resampleRow(resampler, to, y);
  return y;
}
