// Canonical Huffman codes from their lengths: shorter codes first, and in symbol order within a length.
import { bump, LONGEST_CODE } from "./code-lengths";

/**
 * Writes a u16 code for each of `symbols` u8 lengths, for streams that fill bytes from the top bit (JPEG). A symbol of
 * length 0 gets 0. `scratch` is from `allocateCodeScratch`.
 */
export function assignCodes(lengths: usize, symbols: u32, codes: usize, scratch: usize): void {
  memory.fill(scratch, 0, (LONGEST_CODE + 1) * 4);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = load<u8>(lengths + symbol);
    if (length !== 0) bump(scratch, length, 1);
  }
  for (let length: u32 = 1, first: u32 = 0; length <= LONGEST_CODE; length++) {
    const count = load<u32>(scratch + length * 4);
    store<u32>(scratch + length * 4, first);
    first = (first + count) << 1;
  }
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = load<u8>(lengths + symbol);
    store<u16>(codes + symbol * 2, length === 0 ? 0 : bump(scratch, length, 1));
  }
}

/** The same with each code's bits reversed, for streams that fill bytes from the bottom bit (deflate, lossless WebP). */
export function assignReversedCodes(lengths: usize, symbols: u32, codes: usize, scratch: usize): void {
  assignCodes(lengths, symbols, codes, scratch);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const code = codes + symbol * 2;
    store<u16>(code, reverseBits(load<u16>(code), load<u8>(lengths + symbol)));
  }
}

/** A code of up to 16 bits, backwards. */
// @inline
export function reverseBits(code: u32, length: u32): u32 {
  code = ((code & 0x5555) << 1) | ((code >> 1) & 0x5555);
  code = ((code & 0x3333) << 2) | ((code >> 2) & 0x3333);
  code = ((code & 0x0f0f) << 4) | ((code >> 4) & 0x0f0f);
  return (((code & 0xff) << 8) | (code >> 8)) >> (16 - length);
}
