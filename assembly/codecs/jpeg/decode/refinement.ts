// The scans that add one more bit to a band of AC coefficients (T.81, G.1.2.3).
//
// A symbol's run counts only coefficients that are still zero, and after the symbol comes a correction bit for each
// other one that it passed. With a list of the block's zeroes, that takes no loop.
import { allocate } from "../../../memory";
import { NONZERO, slotAt } from "./component";
import { END_OF_BLOCK, INVALID, lengthOf, lookUp, runOf, valueIn } from "./huffman";
import { peek } from "./reader";
import { Scan } from "./scan";

const EACH_BYTE: u64 = u64.MAX_VALUE / 0xff;
/** The list follows a table that has, for each byte, the places of its set bits. */
const LIST = 256 * 8;
/** The most corrections that one `peek` holds between two symbols, each of at most 17 bits if it is valid. */
const MAX_PEEKED = 57 - 2 * 17;

export function createZeroList(): usize {
  const table = allocate(LIST + 64);
  for (let byte = 1; byte < 256; byte++) {
    store<u64>(table + byte * 8, (load<u64>(table + (byte & (byte - 1)) * 8) << 8) | <u64>ctz(byte));
  }
  return table;
}

// @inline
function listPlaces(table: usize, places: u64): void {
  for (let to = table, first: u64 = 0; first < 64 * EACH_BYTE; first += 8 * EACH_BYTE, places >>>= 8) {
    const byte = <u32>places & 0xff;
    store<u64>(to, load<u64>(table + byte * 8) + first, LIST);
    to += popcnt(byte);
  }
}

/** Keeps the top `count` of `bits`, which may be none, and goes on with the bits at `position`. */
// @inline
function append(bits: u64, count: i32, origin: usize, position: i32): u64 {
  const more = peek(origin, position) | (peek(origin, position + 32) >>> 32);
  return (bits & ~(<u64>-1 >>> count)) | (more >>> count);
}

/** Moves each kept coefficient in `older` away from zero by `step`, if its bit in `corrections` (first on top) is set. */
// @inline
function correct(block: usize, slots: usize, older: u64, kept: u64, corrections: u64, step: i32): void {
  for (let left = older & kept; left != 0; left &= left - 1) {
    const at = block + slotAt(slots, <i32>ctz(left));
    const rank = popcnt(older & (left - 1) & ~left);
    const change = <i32>(<i64>(corrections << rank) >> 63) & step;
    const value = <i32>load<i16>(at);
    const sign = value >> 31;
    store<i16>(at, value + (change ^ sign) - sign);
  }
}

/** Reads a block's symbols and corrections, and returns the corrections. Sets `emptyBlocks` to -1 at an invalid symbol. */
function readSymbols(scan: Scan, block: usize, older: u64, zeroes: u64): u64 {
  const table = scan.unit(0).acTable;
  const slots = scan.unit(0).component.slots;
  const origin = scan.reader.origin;
  const list = scan.zeroList;
  const zeroCount = <i32>popcnt(zeroes);
  listPlaces(list, zeroes);
  let position = scan.reader.position;
  let ahead = peek(origin, position);
  let corrections: u64 = 0;
  let corrected = 0;
  let added: u64 = 0;
  let zero = -1;
  let place: i32;
  do {
    const bits = peek(origin, position);
    const entry = lookUp(table, ahead);
    const value = valueIn(entry, bits) & 0xffff;
    position += lengthOf(entry);
    zero += runOf(entry) + 1;
    if (zero >= zeroCount) {
      if (runOf(entry) == END_OF_BLOCK && entry != INVALID) scan.emptyBlocks = value - 1;
      else if (value != 0) scan.emptyBlocks = -1;
      break;
    }
    place = load<u8>(list + zero, LIST);
    const count = place - (scan.firstPlace + zero + corrected);
    const after = bits << (<u64>entry);
    ahead = after << count;
    if (count > MAX_PEEKED) {
      corrections = append(corrections, corrected, origin, position);
      ahead = peek(origin, position + count);
    } else {
      corrections = (corrections & ~(<u64>-1 >>> corrected)) | (after >>> corrected);
    }
    position += count;
    corrected += count;
    store<i16>(block + slotAt(slots, place), value << scan.shift);
    added |= (<u64>(value != 0)) << place;
  } while (place < scan.lastPlace);
  store<u64>(block + NONZERO, load<u64>(block + NONZERO) | added);
  scan.reader.position = position + <i32>popcnt(older) - corrected;
  return append(corrections, corrected, origin, position);
}

/** Like `decodeMcus`. */
export function refineBands(scan: Scan, end: i32, limit: i32): bool {
  const reader = scan.reader;
  const unit = scan.unit(0);
  const band = ((<u64>-1) << scan.firstPlace) & (<u64>-1 >>> (63 - scan.lastPlace));
  for (; scan.column < end && reader.position <= limit && scan.emptyBlocks >= 0; scan.column++) {
    const block = unit.blockAt(scan.column, scan.row);
    const older = load<u64>(block + NONZERO) & band;
    let corrections: u64;
    if (scan.emptyBlocks == 0) {
      corrections = readSymbols(scan, block, older, band & ~older);
    } else {
      corrections = append(0, 0, reader.origin, reader.position);
      reader.position += <i32>popcnt(older);
      scan.emptyBlocks--;
    }
    correct(block, unit.component.slots, older, unit.component.kept, corrections, 1 << scan.shift);
  }
  return scan.emptyBlocks >= 0;
}
