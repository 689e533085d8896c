// Huffman tables that give a symbol and its coefficient in one look-up.
//
// An entry is 32 bits:   bias (16) | run of zeroes (8) | length of the code and the bits after it (8)
// Those bits, read as a number, plus the bias are the coefficient. The bias takes the code away again and applies the
// sign (T.81, figure F.12), so only the code and the first bit after it need to be in the index.
import { allocate } from "../../../memory";
import { SEQUENTIAL } from "./constants";

export const INDEX_BITS = 11;
export const LOOKUP_BYTES: usize = 4 << INDEX_BITS;
/** The run of a symbol that ends the block. */
export const END_OF_BLOCK = 63;
/** What is no code ends the block with a value, as no valid symbol of a sequential scan does. */
export const INVALID: u32 = (1 << 16) | (END_OF_BLOCK << 8);

// After the look-up, for the codes that are too long for it:
/** By length: the first 16-bit pattern that is past all codes of that length. */
const LIMITS = LOOKUP_BYTES;
/** By length: what to add to a code to get its symbol's number. */
const OFFSETS = LIMITS + 18 * 4;
/** By symbol number, and then the bit after the code. */
const ENTRIES = OFFSETS + 18 * 4;
const TABLE_BYTES = ENTRIES + 256 * 8;

// @inline
export function lengthOf(entry: u32): i32 {
  return entry & 0xff;
}

// @inline
export function runOf(entry: u32): i32 {
  return (entry >>> 8) & 0xff;
}

/** The value of the symbol that is on top of `bits`, in the low 16 bits. */
// @inline
export function valueIn(entry: u32, bits: u64): u32 {
  return <u32>((bits >>> 32) >>> <u64>(32 - lengthOf(entry))) + (entry >>> 16);
}

// @inline
export function lookUpLong(table: usize, bits: u64): u32 {
  const pattern = <u32>(bits >>> 48);
  let length: u32 = INDEX_BITS;
  while (pattern >= load<u32>(table + length * 4, LIMITS)) length++;
  const index = <u32>(bits >>> <u64>(63 - length)) + load<u32>(table + length * 4, OFFSETS) * 2;
  return length > 16 ? INVALID : load<u32>(table + (index & 511) * 4, ENTRIES);
}

/** The entry for the symbol that is on top of `bits`. */
// @inline
export function lookUp(table: usize, bits: u64): u32 {
  let entry = load<u32>(table + <usize>(bits >>> (64 - INDEX_BITS)) * 4);
  if (entry == 0) entry = lookUpLong(table, bits);
  return entry;
}

// @inline
function pack(code: i32, length: i32, run: i32, size: i32, offset: i32): u32 {
  return ((offset - (code << size)) << 16) | (run << 8) | (length + size);
}

function entryFor(kind: i32, ac: bool, symbol: i32, code: i32, length: i32, positive: bool): u32 {
  const run = symbol >> 4;
  const size = symbol & 15;
  if (!ac && run > 0) return INVALID;
  if (!ac || size > 0 || run == 15) return pack(code, length, run, size, positive ? 0 : 1 - (1 << size));
  if (kind == SEQUENTIAL) return pack(code, length, END_OF_BLOCK, 0, 0);
  // The value is how many blocks the symbol ends (G.1.2.2).
  return pack(code, length, END_OF_BLOCK, run, 1 << run);
}

// @inline
export function fillEntries(to: usize, count: usize, entry: u32): void {
  // Up to three too many are written, and the next code or the final fill writes over them.
  for (let i: usize = 0; i < count; i += 4) v128.store(to + i * 4, i32x4.splat(entry));
}

export function createJpegTable(): usize {
  return allocate(TABLE_BYTES);
}

/** Builds a table for a kind of scan from 16 counts and their symbols, which must not be more than there are codes. */
export function buildJpegTable(table: usize, definition: usize, kind: i32, ac: bool): void {
  let code = 0;
  let index = 0;
  let to = table;
  for (let length = 1; length <= 16; length++, code <<= 1) {
    store<i32>(table + length * 4, index - code, OFFSETS);
    for (const end = index + load<u8>(definition + length - 1); index < end; index++, code++) {
      const symbol = load<u8>(definition + index, 16);
      const negative = entryFor(kind, ac, symbol, code, length, false);
      const positive = entryFor(kind, ac, symbol, code, length, true);
      store<u32>(table + index * 8, negative, ENTRIES);
      store<u32>(table + index * 8, positive, ENTRIES + 4);
      if (length >= INDEX_BITS) continue;
      const half: usize = 1 << (INDEX_BITS - 1 - length);
      fillEntries(to, half, negative);
      fillEntries(to + half * 4, half, positive);
      to += half * 8;
    }
    if (length >= INDEX_BITS) store<i32>(table + length * 4, code << (16 - length), LIMITS);
  }
  store<i32>(table + 17 * 4, -1, LIMITS);
  memory.fill(to, 0, table + LOOKUP_BYTES - to);
}
