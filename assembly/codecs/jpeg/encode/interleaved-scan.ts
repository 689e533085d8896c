// The scan that holds every component: all of a baseline file, or the DC levels of a progressive one (T.81, F.1.2).
import { allocate, create } from "../../../memory";
import { Component } from "./component";
import { BLOCK_BYTES, KEPT, levelAt } from "./quantizer";
import {
  bitsOf,
  CHROMA,
  DC_SIZE,
  END_OF_BLOCK,
  put,
  putLevel,
  putWithBits,
  RUN_SHIFT,
  sizeOf,
  Tokens,
  VALUE_BITS,
  VALUE_MASK,
} from "./tokens";

const DC: u32 = DC_SIZE << VALUE_BITS;
const LARGEST_SHORT: i32 = VALUE_MASK;

@unmanaged
class InterleavedScan {
  tokens: Tokens;
  luma: Component;
  withAc: bool;
  /** The middle of a u16 table: the size and value fields of each level that fits in one token. */
  shortLevels: usize;
}

export function createJpegInterleavedScan(tokens: usize, luma: usize, withAc: bool): usize {
  const scan = create<InterleavedScan>();
  scan.tokens = changetype<Tokens>(tokens);
  scan.luma = changetype<Component>(luma);
  scan.withAc = withAc;
  scan.shortLevels = allocate(4 * (LARGEST_SHORT + 1)) + 2 * LARGEST_SHORT;
  for (let level = -LARGEST_SHORT; level <= LARGEST_SHORT; level++) {
    putLevel(scan.shortLevels + level * 2, 0, 0, level);
  }
  return changetype<usize>(scan);
}

// @inline
function putDc(at: usize, table: u32, difference: i32): usize {
  const size = sizeOf(difference);
  return putWithBits(at, table | (size << RUN_SHIFT) | DC, bitsOf(difference, size), size);
}

// @inline
function putAc(at: usize, table: u32, block: usize, divisors: usize, shortLevels: usize): usize {
  let next: u32 = 1;
  for (let kept = load<u64>(block, KEPT); kept !== 0; kept &= kept - 1) {
    const k = ctz(kept) as u32;
    const run = k - next;
    const level = levelAt(block, divisors, k);
    next = k + 1;
    if (run > 15 || ((level + LARGEST_SHORT) as u32) > ((2 * LARGEST_SHORT) as u32))
      at = putLevel(at, table, run, level);
    else at = put(at, table | (run << RUN_SHIFT) | load<u16>(shortLevels + level * 2));
  }
  put(at, table | END_OF_BLOCK);
  return at + (next < 64 ? 2 : 0);
}

/** Adds the strip that the components hold. */
export function extendJpegInterleavedScan(pointer: usize): void {
  const scan = changetype<InterleavedScan>(pointer);
  const tokens = scan.tokens;
  const luma = scan.luma;
  let at = tokens.last.end;
  for (let unitRow: u32 = 0; unitRow * luma.sampling < luma.rows; unitRow++) {
    for (let unit: u32 = 0; unit * luma.sampling < luma.columns; unit++) {
      for (let component: Component | null = luma; component; component = component.next) {
        const table = component === luma ? 0 : CHROMA;
        const sampling = component.sampling;
        for (let index: u32 = 0; index < sampling * sampling; index++) {
          const column = unit * sampling + (index & 1);
          const row = unitRow * sampling + (index >> 1);
          at = tokens.roomForBlock(at);
          if (column >= component.columns || row >= component.rows) {
            // A block that only fills its unit is never seen, so it is the cheapest that there is.
            at = put(at, table | DC);
            if (scan.withAc) at = put(at, table | END_OF_BLOCK);
            continue;
          }
          const block = component.blocks + (row * component.columns + column) * BLOCK_BYTES;
          const divisors = component.quantizer.divisors;
          const level = levelAt(block, divisors, 0);
          at = putDc(at, table, level - component.predictor);
          component.predictor = level;
          if (scan.withAc) at = putAc(at, table, block, divisors, scan.shortLevels);
        }
      }
    }
  }
  tokens.last.end = at;
}
