// The scan that holds every component: all of a baseline file, or the DC levels of a progressive one (T.81, F.1.2).
import { Component } from "./component";
import { BLOCK_BYTES, KEPT, levelAt, Quantizer, SMALL_LEVELS, smallLevelToken } from "./quantizer";
import {
  bitsOf,
  DC_SIZE,
  END_OF_BLOCK,
  put,
  putLevel,
  putWithBits,
  RUN_SHIFT,
  sizeOf,
  Tokens,
  VALUE_BITS,
} from "./tokens";

const DC: u32 = DC_SIZE << VALUE_BITS;

// @inline
function putDc(at: usize, component: Component, block: usize, isBaseline: bool): usize {
  const level = levelAt(block, component.quantizer, 0);
  const difference = level - (isBaseline ? component.baselineDc : component.progressiveDc);
  const size = sizeOf(difference);
  if (isBaseline) component.baselineDc = level;
  else component.progressiveDc = level;
  return putWithBits(at, component.quantizer.table | (size << RUN_SHIFT) | DC, bitsOf(difference, size), size);
}

// @inline
function endBlock(at: usize, quantizer: Quantizer, next: u32): usize {
  put(at, quantizer.table | END_OF_BLOCK);
  return at + (next < 64 ? 2 : 0);
}

/** Writes the `kept` levels, from place `next` on. */
function putAnyLevels(at: usize, quantizer: Quantizer, block: usize, kept: u64, next: u32): usize {
  for (; kept !== 0; kept &= kept - 1) {
    const k = ctz(kept) as u32;
    at = putLevel(at, quantizer.table, k - next, levelAt(block, quantizer, k));
    next = k + 1;
  }
  return endBlock(at, quantizer, next);
}

/** The loop has no call in it, and so stays in registers: a long run or a large level hands the block over. */
function putBlock(at: usize, component: Component, block: usize): usize {
  const quantizer = component.quantizer;
  at = putDc(at, component, block, true);
  let next: u32 = 1;
  for (let kept = load<u64>(block, KEPT); kept !== 0; kept &= kept - 1) {
    const k = ctz(kept) as u32;
    const run = k - next;
    const index: u32 = levelAt(block, quantizer, k, SMALL_LEVELS / 2);
    if (((run * (SMALL_LEVELS / 16)) | index) >= SMALL_LEVELS) return putAnyLevels(at, quantizer, block, kept, next);
    at = put(at, (run << RUN_SHIFT) | smallLevelToken(quantizer, index));
    next = k + 1;
  }
  return endBlock(at, quantizer, next);
}

/** A block that only fills its unit is never seen, so it is the cheapest that there is. */
function putFiller(at: usize, isBaseline: bool): usize {
  at = put(at, DC);
  return isBaseline ? put(at, END_OF_BLOCK) : at;
}

// @inline
function putAt(at: usize, component: Component, column: u32, row: u32, isBaseline: bool): usize {
  if (column >= component.columns || row >= component.rows) return putFiller(at, isBaseline);
  const block = component.blocks + (row * component.columns + column) * BLOCK_BYTES;
  return isBaseline ? putBlock(at, component, block) : putDc(at, component, block, false);
}

/** Adds the strip that luma and the components after it hold. When luma is `doubled`, it has 2x2 blocks a unit. */
export function extendJpegInterleavedScan(
  tokenPointer: usize,
  lumaPointer: usize,
  doubled: bool,
  isBaseline: bool,
): void {
  const tokens = changetype<Tokens>(tokenPointer);
  const luma = changetype<Component>(lumaPointer);
  const rows: u32 = doubled ? 1 : luma.rows;
  const units = doubled ? (luma.columns + 1) / 2 : luma.columns;
  let at = tokens.last.end;
  for (let row: u32 = 0; row < rows; row++) {
    for (let unit: u32 = 0; unit < units; unit++) {
      if (doubled) {
        for (let index: u32 = 0; index < 4; index++) {
          at = putAt(tokens.roomForBlock(at), luma, unit * 2 + (index & 1), index >> 1, isBaseline);
        }
      }
      let component = doubled ? luma.next : luma;
      while (component) {
        at = putAt(tokens.roomForBlock(at), component, unit, row, isBaseline);
        component = component.next;
      }
    }
  }
  tokens.last.end = at;
}
