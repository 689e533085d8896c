// CRC-32 with vectors and no carry-less multiply.
//
// The CRC's polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so too that with bytes in place of bits. A byte
// may thus be cleared, leaving the CRC as it was, if it is added to the bytes 145, 183, 211 and 300 places on. That
// folds any length of input into its last 300 bytes or so, and only those go through the table.
import { allocate } from "../../memory";

const REACH: usize = 300;
const PIECE: usize = 16384;
const TABLE_BYTES: usize = 1024;
const FOLDED: usize = TABLE_BYTES + 320;

/** The caller puts the usual table of 256 u32 at its start. */
export function createCrc(): usize {
  return allocate(FOLDED + PIECE);
}

// @inline
function foldedInto(place: usize): v128 {
  const far = v128.xor(v128.load(place - REACH), v128.load(place - 211));
  return v128.xor(v128.xor(far, v128.load(place - 183)), v128.load(place - 145));
}

// @inline
function throughTable(table: usize, remainder: u32, at: usize, end: usize): u32 {
  for (; at < end; at++) remainder = load<u32>(table + (((remainder ^ load<u8>(at)) & 255) << 2)) ^ (remainder >> 8);
  return remainder;
}

function fold(state: usize, remainder: u32, from: usize, length: usize): u32 {
  const folded = state + FOLDED;
  const cleared = (length - REACH) & ~15;
  const tail = folded + cleared;
  // From here the remainder is added to the first four bytes, and to nothing else.
  store<u32>(folded - REACH, remainder);
  for (let to = folded; to < tail; to += 16, from += 16) v128.store(to, v128.xor(v128.load(from), foldedInto(to)));
  // The tail takes from the cleared bytes alone, so it is made backwards, over zeroes.
  const tailBytes = length - cleared;
  memory.fill(tail, 0, tailBytes);
  for (let i = <isize>((tailBytes - 1) & ~15); i >= 0; i -= 16) {
    v128.store(tail + i, v128.xor(v128.load(from + i), foldedInto(tail + i)));
  }
  return throughTable(state, 0, tail, tail + tailBytes);
}

/** The CRC of some bytes, given that of those before them. */
export function updateCrc(state: usize, crc: i32, at: usize, length: usize): i32 {
  const end = at + length;
  let remainder = <u32>~crc;
  while (end - at > REACH + 16) {
    const bytes = min(PIECE, end - at);
    remainder = fold(state, remainder, at, bytes);
    at += bytes;
  }
  return ~throughTable(state, remainder, at, end);
}
