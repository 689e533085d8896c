// The AC scans of a progressive file (T.81, G.1.2.2 and G.1.2.3). Each has one component, and a block is an MCU.
import { NONZERO, slotAt } from "./component";
import { END_OF_BLOCK, INVALID, lengthOf, lookUp, runOf, valueIn } from "./huffman";
import { peek } from "./reader";
import { Scan } from "./scan";

/** Like `decodeMcus`, for the first bits of a band. */
export function decodeBands(scan: Scan, end: i32, limit: i32): bool {
  const unit = scan.unit(0);
  const table = unit.acTable;
  const slots = unit.component.slots;
  const origin = scan.reader.origin;
  const lastPlace = scan.lastPlace;
  const shift = scan.shift;
  let position = scan.reader.position;
  let column = scan.column + scan.emptyBlocks;
  let ahead = peek(origin, position);
  let valid = true;
  while (valid && column < end && position <= limit) {
    const block = unit.blockAt(column++, scan.row);
    let nonzero = load<u64>(block + NONZERO);
    let place = scan.firstPlace;
    do {
      const bits = peek(origin, position);
      const entry = lookUp(table, ahead);
      const value = valueIn(entry, bits) & 0xffff;
      ahead = bits << (<u64>entry);
      position += lengthOf(entry);
      place += runOf(entry);
      if (place >= 64) {
        if (runOf(entry) == END_OF_BLOCK) column += value - 1;
        valid = runOf(entry) == END_OF_BLOCK ? entry != INVALID : value == 0;
        break;
      }
      store<i16>(block + slotAt(slots, place), value << shift);
      nonzero |= (<u64>(value != 0)) << place;
    } while (++place <= lastPlace);
    store<u64>(block + NONZERO, nonzero);
  }
  scan.column = min(column, end);
  scan.emptyBlocks = column - scan.column;
  scan.reader.position = position;
  return valid;
}

/** The next `count` bits, from 0 to 63 of them, as a number. */
// @inline
function readBits(origin: usize, position: i32, count: i32): u64 {
  const bits = peek(origin, position) | (peek(origin, position + 32) >>> 32);
  return (bits >>> 1) >>> <u64>(63 - count);
}

/** Moves each kept coefficient in `older` away from zero by `step`, if its bit in `corrections` (first on top) is set. */
// @inline
function correct(block: usize, slots: usize, older: u64, kept: u64, corrections: u64, step: i32): void {
  for (let left = older & kept; left != 0; left &= left - 1) {
    const at = block + slotAt(slots, <i32>ctz(left));
    const rank = popcnt(older & (left - 1) & ~left);
    const change = <i32>(<i64>(corrections << rank) >> 63) & step;
    const value = <i32>load<i16>(at);
    store<i16>(at, value + (change ^ (value >> 31)) - (value >> 31));
  }
}

/** Like `decodeMcus`, for one more bit of a band. */
export function refineBands(scan: Scan, end: i32, limit: i32): bool {
  const unit = scan.unit(0);
  const table = unit.acTable;
  const slots = unit.component.slots;
  const kept = unit.component.kept;
  const origin = scan.reader.origin;
  const shift = scan.shift;
  const band = ((<u64>-1) << scan.firstPlace) & (<u64>-1 >>> (63 - scan.lastPlace));
  let position = scan.reader.position;
  let emptyBlocks = scan.emptyBlocks;
  let valid = true;
  for (; valid && scan.column < end && position <= limit; scan.column++) {
    const block = unit.blockAt(scan.column, scan.row);
    let nonzero = load<u64>(block + NONZERO);
    // Each coefficient that was not zero has a correction bit, which comes after the symbol that passes over it.
    const older = nonzero & band;
    let corrections: u64 = 0;
    let corrected = 0;
    let zeroes = band & ~older;
    let ahead = band;
    while (emptyBlocks == 0 && ahead != 0) {
      const bits = peek(origin, position);
      const entry = lookUp(table, bits);
      const value = <i32>(<i16>valueIn(entry, bits));
      position += lengthOf(entry);
      if (runOf(entry) == END_OF_BLOCK) {
        emptyBlocks = value;
        valid = entry != INVALID;
        break;
      }
      for (let run = runOf(entry); run > 0; run--) zeroes &= zeroes - 1;
      const target = zeroes & -zeroes;
      const count = <i32>popcnt(older & ahead & (target - 1));
      corrections = (corrections << count) | readBits(origin, position, count);
      corrected += count;
      position += count;
      if (target == 0) {
        valid = value == 0;
        ahead = 0;
        break;
      }
      store<i16>(block + slotAt(slots, <i32>ctz(target)), value << shift);
      nonzero |= value != 0 ? target : 0;
      zeroes ^= target;
      ahead &= -(target << 1);
    }
    const count = <i32>popcnt(older & ahead);
    corrections = (corrections << count) | readBits(origin, position, count);
    position += count;
    emptyBlocks = max(emptyBlocks - 1, 0);
    store<u64>(block + NONZERO, nonzero);
    correct(block, slots, older, kept, corrections << (64 - corrected - count), 1 << shift);
  }
  scan.emptyBlocks = emptyBlocks;
  scan.reader.position = position;
  return valid;
}
