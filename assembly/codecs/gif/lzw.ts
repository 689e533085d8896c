// GIF's LZW (GIF89a, appendix F). A new string is always the last one and the byte after it, so it already stands in
// the output: the dictionary holds only where and how long, and decoding a code is one vector copy.
import { allocate, create } from "../../memory";

const MAX_CODE_BITS: u32 = 12;
const MAX_CODES: u32 = 1 << MAX_CODE_BITS;
const ENTRY_BYTES: u32 = 8;

@unmanaged
class Lzw {
  /** For each code, a pointer to its string and the string's length. One more takes what a full table would add. */
  entries: usize;
  /** The bytes 0 to 255, which are the strings of the literal codes. */
  literals: usize;
  indices: usize;
  input: usize;
  bit: u64;
  endBit: u64;
  literalBits: u32;
  codeBits: u32;
  /** The newest code, whose last byte is the next one out. */
  newest: u32;
  output: usize;
}

/** A decoder for frames of up to `pixels` pixels. */
export function createLzw(pixels: usize): usize {
  const lzw = create<Lzw>();
  lzw.entries = allocate((MAX_CODES + 1) * ENTRY_BYTES);
  lzw.literals = allocate(256);
  lzw.indices = allocate(pixels + MAX_CODES);
  for (let byte: u32 = 0; byte < 256; byte++) store<u8>(lzw.literals + byte, byte);
  return changetype<usize>(lzw);
}

/** Starts a frame, and returns where its colour indices will be. `literalBits` is at most 11. */
export function startLzw(state: usize, input: usize, length: usize, literalBits: u32): usize {
  const lzw = changetype<Lzw>(state);
  const clearCode: u32 = 1 << literalBits;
  for (let code: u32 = 0; code < clearCode; code++) define(lzw.entries, code, lzw.literals + (code & 255), 1);
  lzw.input = input;
  lzw.bit = 0;
  lzw.endBit = <u64>length * 8;
  lzw.literalBits = literalBits;
  lzw.codeBits = literalBits + 1;
  lzw.newest = clearCode + 1;
  lzw.output = lzw.indices;
  return lzw.indices;
}

// @inline
function define(entries: usize, code: u32, string: usize, length: u32): void {
  store<u32>(entries + code * ENTRY_BYTES, string);
  store<u32>(entries + code * ENTRY_BYTES, length, 4);
}

/** Decodes until the frame has `wanted` pixels, and returns how many it has: fewer if its data ends or is wrong. */
export function decodeLzw(state: usize, wanted: usize): usize {
  const lzw = changetype<Lzw>(state);
  const entries = lzw.entries;
  const input = lzw.input;
  const endBit = lzw.endBit;
  const clearCode: u32 = 1 << lzw.literalBits;
  const end = lzw.indices + wanted;
  let bit = lzw.bit;
  let codeBits = lzw.codeBits;
  let newest = lzw.newest;
  let output = lzw.output;

  while (output < end && bit + codeBits <= endBit) {
    const code = (load<u32>(input + <usize>(bit >> 3)) >> (<u32>bit & 7)) & ((1 << codeBits) - 1);
    bit += codeBits;
    if (code == clearCode) {
      codeBits = lzw.literalBits + 1;
      newest = clearCode + 1;
      continue;
    }
    if (code > newest || code == clearCode + 1) {
      bit = endBit;
      break;
    }
    const string = <usize>load<u32>(entries + code * ENTRY_BYTES);
    const length = load<u32>(entries + code * ENTRY_BYTES, 4);
    v128.store(output, v128.load(string));
    for (let i: u32 = 16; i < length; i += 16) v128.store(output + i, v128.load(string + i));
    if (code == newest) store<u8>(output + length - 1, load<u8>(string));

    newest = min(newest + 1, MAX_CODES);
    define(entries, newest, output, length + 1);
    if (newest >> codeBits != 0 && codeBits < MAX_CODE_BITS) codeBits++;
    output += length;
  }

  lzw.bit = bit;
  lzw.codeBits = codeBits;
  lzw.newest = newest;
  lzw.output = output;
  return min(output, end) - lzw.indices;
}

/** Looks up colour indices in a table of 256 RGBA pixels. It works in fours, and may overrun by three. */
export function expandGifRow(to: usize, indices: usize, palette: usize, width: usize): void {
  for (const end = indices + width; indices < end; indices += 4, to += 16) {
    store<u32>(to, load<u32>(palette + <usize>load<u8>(indices) * 4));
    store<u32>(to, load<u32>(palette + <usize>load<u8>(indices, 1) * 4), 4);
    store<u32>(to, load<u32>(palette + <usize>load<u8>(indices, 2) * 4), 8);
    store<u32>(to, load<u32>(palette + <usize>load<u8>(indices, 3) * 4), 12);
  }
}
