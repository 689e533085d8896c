// Quantisation in two halves. Vectors decide which of a block's coefficients are kept, as a mask in zigzag order;
// only those few are ever divided, when they are coded.
import { allocate, create } from "../../../memory";
import { ZIGZAG_TO_NATURAL } from "../zigzag";
import { gainAt, placeOf } from "./forward-dct";

/** A block is 64 i16 coefficients, then the u64 mask of the AC coefficients that are kept. */
export const KEPT: usize = 128;
export const BLOCK_BYTES: u32 = 144;

const FRACTION_BITS = 20;
const ONE: i32 = 1 << FRACTION_BITS;
/** For each place in zigzag order: the i32 reciprocal of its step, and its u32 offset in a block. */
const DIVISOR_BYTES: u32 = 8;

@unmanaged
export class Quantizer {
  divisors: usize;
  /** For each place in a block, the largest i16 magnitude that is dropped. */
  deadZone: usize;
  /** Shared: for each vector of a block and each set of its lanes, the same set as a u64 in zigzag order. */
  zigzagMasks: usize;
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

/** `steps` are 64 bytes in zigzag order, as the file holds them. */
export function createJpegQuantizer(steps: usize, zigzagMasks: usize): usize {
  const quantizer = create<Quantizer>();
  quantizer.divisors = allocate(64 * DIVISOR_BYTES);
  quantizer.deadZone = allocate(128);
  quantizer.zigzagMasks = zigzagMasks;
  for (let k: u32 = 0; k < 64; k++) {
    const place = placeOf(load<u8>(ZIGZAG_TO_NATURAL + k));
    const step = (load<u8>(steps + k) as f32) * gainAt(place);
    store<i32>(quantizer.divisors + k * DIVISOR_BYTES, nearest((ONE as f32) / step) as i32);
    store<u32>(quantizer.divisors + k * DIVISOR_BYTES, place * 2, 4);
    store<i16>(quantizer.deadZone + place * 2, (step * 0.56) as i32);
  }
  return changetype<usize>(quantizer);
}

/** The quantised value of the coefficient at zigzag place `k`. For one that is kept, it is never 0. */
// @inline
export function levelAt(block: usize, divisors: usize, k: u32): i32 {
  const divisor = divisors + k * DIVISOR_BYTES;
  return (load<i16>(block + load<u32>(divisor, 4)) * load<i32>(divisor) + ONE / 2) >> FRACTION_BITS;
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
  const deadZone = quantizer.deadZone;
  const masks = quantizer.zigzagMasks;
  for (; block < end; block += BLOCK_BYTES) {
    const low = keptOfPair(block, deadZone, masks, 0) | keptOfPair(block, deadZone, masks, 1);
    const high = keptOfPair(block, deadZone, masks, 2) | keptOfPair(block, deadZone, masks, 3);
    store<u64>(block, low | high, KEPT);
  }
}
