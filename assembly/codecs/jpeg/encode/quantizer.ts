// Quantisation in two halves. Vectors decide which of a block's coefficients are kept, as a mask in zigzag order;
// only those few are ever divided, when they are coded.
import { allocate } from "../../../memory";
import { ZIGZAG_TO_NATURAL } from "../zigzag";
import { gainAt, placeOf } from "./forward-dct";
import { CHROMA, putLevel } from "./tokens";

/** A block is 64 i16 coefficients, then the u64 mask of the AC coefficients that are kept. */
export const KEPT: usize = 128;
export const BLOCK_BYTES: u32 = 144;

/** A trellis would seldom keep what lies within this much of the margin, so it is not asked. */
const SHARE_BEFORE_TRELLIS: f32 = 0.4;

const FRACTION_BITS = 20;
export const ONE: i32 = 1 << FRACTION_BITS;
/** The levels from -64 to 63 have their tokens in a table. */
export const SMALL_LEVELS: u32 = 128;

// A quantiser's tables follow its fields, so that one register reaches them all.
/** For each place in a block, the largest i16 magnitude that is dropped. */
const DEAD_ZONE: usize = 16;
/** For each place in zigzag order, the i32 reciprocal of its step, and its u32 offset in a block. */
const RECIPROCALS: usize = DEAD_ZONE + 128;
const OFFSETS: usize = RECIPROCALS + 256;
const SMALL_TOKENS: usize = OFFSETS + 256;
const QUANTIZER_BYTES: usize = SMALL_TOKENS + SMALL_LEVELS * 2;

@unmanaged
export class Quantizer {
  /** The bit that tokens of this component carry: 0 or `CHROMA`. */
  table: u32;
  /** Shared: for each vector of a block and each set of its lanes, the same set as a u64 in zigzag order. */
  zigzagMasks: usize;
  /** 0 unless a trellis has the last word on what is kept. */
  trellis: usize;
}

export function createJpegZigzagMasks(): usize {
  const masks = allocate(8 * 256 * 8);
  for (let k: u32 = 1; k < 64; k++) {
    const place = placeOf(load<u8>(ZIGZAG_TO_NATURAL + k));
    store<u64>(masks + ((place / 8) * 256 + (1 << (place % 8))) * 8, (1 as u64) << k);
  }
  for (let table = masks; table < masks + 8 * 256 * 8; table += 256 * 8) {
    for (let top: usize = 2 * 8; top < 256 * 8; top *= 2) {
      const lane = v128.load64_splat(table + top);
      for (let rest: usize = 0; rest < top; rest += 16) {
        v128.store(table + top + rest, v128.or(lane, v128.load(table + rest)));
      }
    }
  }
  return masks;
}

/**
 * `steps` and `margins` are 64 bytes in zigzag order. A coefficient is dropped unless it passes half a step by its
 * margin, in 256ths of a step.
 */
export function createJpegQuantizer(
  steps: usize,
  margins: usize,
  isChroma: bool,
  zigzagMasks: usize,
  trellis: usize,
): usize {
  const pointer = allocate(QUANTIZER_BYTES);
  const quantizer = changetype<Quantizer>(pointer);
  quantizer.table = isChroma ? CHROMA : 0;
  quantizer.zigzagMasks = zigzagMasks;
  quantizer.trellis = trellis;
  const marginUnit: f32 = (trellis ? SHARE_BEFORE_TRELLIS : 1) / 256;
  for (let k: u32 = 0; k < 64; k++) {
    const place = placeOf(load<u8>(ZIGZAG_TO_NATURAL + k));
    const step = (load<u8>(steps + k) as f32) * gainAt(place);
    const threshold = step * (0.5 + (load<u8>(margins + k) as f32) * marginUnit);
    // Rounding up means that nothing past half a step comes to 0.
    store<i32>(pointer + k * 4, ceil((ONE as f32) / step) as i32, RECIPROCALS);
    store<u32>(pointer + k * 4, place * 2, OFFSETS);
    store<i16>(pointer + place * 2, threshold as i32, DEAD_ZONE);
  }
  for (let index: u32 = 0; index < SMALL_LEVELS; index++) {
    putLevel(pointer + SMALL_TOKENS + index * 2, quantizer.table, 0, index - SMALL_LEVELS / 2);
  }
  return pointer;
}

/** The coefficient at zigzag place `k`, with `ONE` for a step. */
// @inline
export function stepsAt(block: usize, quantizer: Quantizer, k: u32): i32 {
  const entry = changetype<usize>(quantizer) + k * 4;
  return load<i16>(block + load<u32>(entry, OFFSETS)) * load<i32>(entry, RECIPROCALS);
}

/** The quantised value of the coefficient at zigzag place `k`, plus `bias`. For one that is kept, it is never 0. */
// @inline
export function levelAt(block: usize, quantizer: Quantizer, k: u32, bias: i32 = 0): i32 {
  return (stepsAt(block, quantizer, k) + (bias * ONE + ONE / 2)) >> FRACTION_BITS;
}

/** The token, without its run, of the level `index - SMALL_LEVELS / 2`. */
// @inline
export function smallLevelToken(quantizer: Quantizer, index: u32): u32 {
  return load<u16>(changetype<usize>(quantizer) + index * 2, SMALL_TOKENS);
}

// @inline
function keptOfPair(block: usize, deadZone: usize, masks: usize, pair: usize): u64 {
  const first = i16x8.gt_s(i16x8.abs(v128.load(block + pair * 32)), v128.load(deadZone + pair * 32));
  const second = i16x8.gt_s(i16x8.abs(v128.load(block + pair * 32, 16)), v128.load(deadZone + pair * 32, 16));
  const lanes = i8x16.bitmask(i8x16.narrow_i16x8_s(first, second)) as u32;
  const tables = masks + pair * 2 * 256 * 8;
  return load<u64>(tables + (lanes & 255) * 8) | load<u64>(tables + (lanes >> 8) * 8, 256 * 8);
}

/** Marks the coefficients outside the dead zone, in each block up to `end`. */
export function chooseKept(quantizer: Quantizer, block: usize, end: usize): void {
  const deadZone = changetype<usize>(quantizer) + DEAD_ZONE;
  const masks = quantizer.zigzagMasks;
  for (; block < end; block += BLOCK_BYTES) {
    const low = keptOfPair(block, deadZone, masks, 0) | keptOfPair(block, deadZone, masks, 1);
    const high = keptOfPair(block, deadZone, masks, 2) | keptOfPair(block, deadZone, masks, 3);
    store<u64>(block, low | high, KEPT);
  }
}
