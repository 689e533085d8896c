// Writes prefix codes (RFC 9649, 3.7.2) and the tokens that they code.
import { BitWriter } from "../../../../entropy/bit-writer";
import { assignReversedCodes } from "../../../../entropy/canonical-codes";
import { allocateCodeScratch, buildCodeLengths } from "../../../../entropy/code-lengths";
import { codeLengthRuns, RUN_SYMBOLS, runExtraBits } from "../../../../entropy/length-runs";
import { allocate, create } from "../../../../memory";
import { FIRST_CACHE_SYMBOL, FIRST_LENGTH_SYMBOL, MAX_CACHE_BITS } from "../constants";
import { extraBitsOf, LENGTH_CODE_ORDER, prefixOf } from "../format";
import { Groups } from "./groups";
import { ALPHA, BLUE, DISTANCE, GREEN, RED } from "./histogram";
import { copyDistanceCode, copyLength, isCopy, isLiteral } from "./tokens";

/** One under the format's limit, so that any token fits in the 56 bits of one flush. */
const LONGEST_CODE: u32 = 14;
const LONGEST_RUN_CODE: u32 = 7;
const MOST_SYMBOLS: u32 = FIRST_CACHE_SYMBOL + (1 << MAX_CACHE_BITS);

@unmanaged
class Writer extends BitWriter {
  start: usize;
  // Scratch for building a code.
  lengths: usize;
  codes: usize;
  runs: usize;
  runCodes: usize;
  scratch: usize;
}

export function createLosslessWriter(output: usize): usize {
  const writer = create<Writer>();
  writer.start = writer.at = output;
  writer.lengths = allocate(MOST_SYMBOLS);
  writer.codes = allocate(MOST_SYMBOLS * 2);
  writer.runs = allocate(MOST_SYMBOLS * 2);
  writer.runCodes = allocate(RUN_SYMBOLS * 4);
  writer.scratch = allocateCodeScratch(MOST_SYMBOLS);
  return changetype<usize>(writer);
}

export function writeLosslessBits(writer: usize, value: u32, length: u32): void {
  changetype<Writer>(writer).write(value, length);
}

/** Returns how many whole bytes the output holds, and starts it again. */
export function drainLosslessWriter(state: usize): usize {
  const writer = changetype<Writer>(state);
  const length = writer.at - writer.start;
  writer.at = writer.start;
  return length;
}

/**
 * Replaces each count with its symbol's code, shifted up a byte, and the code's length. Leaves the lengths to be stored
 * in `writer.lengths`, and returns how many symbols are used. A lone symbol takes no bits.
 */
function buildCode(writer: Writer, counts: usize, symbols: u32, limit: u32): u32 {
  const used = buildCodeLengths(counts, symbols, limit, writer.lengths, writer.scratch);
  assignReversedCodes(writer.lengths, symbols, writer.codes, writer.scratch);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const entry = ((<u32>load<u16>(writer.codes + symbol * 2)) << 8) | load<u8>(writer.lengths + symbol);
    store<u32>(counts + symbol * 4, used > 1 ? entry : 0);
  }
  return used;
}

function writeSimpleCode(writer: Writer, first: u32, last: u32): void {
  writer.write(1 | (u32(first != last) << 1) | (u32(first > 1) << 2), 3);
  writer.write(first, first > 1 ? 8 : 1);
  if (first != last) writer.write(last, 8);
}

function writeCodedLengths(writer: Writer, symbols: u32): void {
  const runCount = codeLengthRuns(writer.lengths, symbols, writer.runs, writer.runCodes);
  buildCode(writer, writer.runCodes, RUN_SYMBOLS, LONGEST_RUN_CODE);
  let stored = RUN_SYMBOLS;
  while (stored > 4 && !load<u8>(writer.lengths + load<u8>(LENGTH_CODE_ORDER + stored - 1))) stored--;
  writer.write((stored - 4) << 1, 5);
  for (let i: u32 = 0; i < stored; i++) writer.write(load<u8>(writer.lengths + load<u8>(LENGTH_CODE_ORDER + i)), 3);
  // The runs go to the alphabet's end.
  writer.write(0, 1);
  for (let run: u32 = 0; run < runCount; run++) {
    const symbol = <u32>load<u8>(writer.runs + run * 2);
    const entry = load<u32>(writer.runCodes + symbol * 4);
    writer.add(entry >> 8, entry & 255);
    writer.write(load<u8>(writer.runs + run * 2, 1), runExtraBits(symbol));
  }
}

function writeCode(writer: Writer, histogram: usize, start: u32, end: u32): void {
  const symbols = end - start;
  const used = buildCode(writer, histogram + start * 4, symbols, LONGEST_CODE);
  let first: u32 = 0;
  let last = used ? symbols - 1 : 0;
  while (first < last && !load<u8>(writer.lengths + first)) first++;
  while (first < last && !load<u8>(writer.lengths + last)) last--;
  if (used <= 2 && last < 256) writeSimpleCode(writer, first, last);
  else writeCodedLengths(writer, symbols);
}

/** Writes one group's five codes, which take the place of its histogram. */
export function writeGroupCodes(state: usize, groupsState: usize, group: u32): void {
  const writer = changetype<Writer>(state);
  const groups = changetype<Groups>(groupsState);
  const histogram = groups.histogram(group);
  writeCode(writer, histogram, GREEN, groups.tokens.symbols);
  writeCode(writer, histogram, RED, BLUE);
  writeCode(writer, histogram, BLUE, ALPHA);
  writeCode(writer, histogram, ALPHA, DISTANCE);
  writeCode(writer, histogram, DISTANCE, GREEN);
}

// @inline
function entryOf(codes: usize, symbol: u32): u32 {
  return load<u32>(codes + (symbol << 2));
}

/** An entry's code, placed after `length` bits. Shifts look at the low six bits alone, so entries serve as lengths. */
// @inline
function after(length: u32, entry: u32): u64 {
  return (<u64>(entry >> 8)) << length;
}

// @inline
function extraBitsIn(value: u32, count: u32): u64 {
  return (value - 1) & ((1 << count) - 1);
}

/** Writes the tokens that start in these rows: at most 7 bytes a pixel. */
export function writeTokens(state: usize, groupsState: usize, top: u32, bottom: u32): void {
  const writer = changetype<Writer>(state);
  const groups = changetype<Groups>(groupsState);
  const tokens = groups.tokens;
  for (let y = top; y < bottom; y++) {
    for (let column: u32 = 0; column < tokens.across; column++) {
      const token = tokens.spanStart(y * tokens.across + column);
      const end = tokens.spanStart(y * tokens.across + column + 1);
      if (token == end) continue;
      const codes = groups.histogram(groups.groupOf((y >> tokens.tileBits) * tokens.across + column));
      writeSpan(writer, codes, tokens.greens + token * 2, tokens.values + token * 4, tokens.values + end * 4);
    }
  }
}

function writeSpan(writer: Writer, codes: usize, greens: usize, values: usize, end: usize): void {
  let bits = writer.bits;
  let count = writer.count;
  let at = writer.at;
  for (; values < end; values += 4, greens += 2) {
    const symbol = <u32>load<u16>(greens);
    const value = load<u32>(values);
    let length = entryOf(codes, GREEN + symbol);
    let code = after(0, length);
    if (isLiteral(symbol)) {
      const red = entryOf(codes, RED + ((value >> 16) & 255));
      const blue = entryOf(codes, BLUE + (value & 255));
      const alpha = entryOf(codes, ALPHA + (value >> 24));
      code |= after(length, red) | after(length + red, blue) | after(length + red + blue, alpha);
      length += red + blue + alpha;
    } else if (isCopy(symbol)) {
      const lengthBits = extraBitsOf(symbol - FIRST_LENGTH_SYMBOL);
      const prefix = prefixOf(copyDistanceCode(value));
      const distance = entryOf(codes, DISTANCE + prefix);
      code |= (extraBitsIn(copyLength(value), lengthBits) << length) | after(length + lengthBits, distance);
      length += lengthBits + distance;
      code |= extraBitsIn(copyDistanceCode(value), extraBitsOf(prefix)) << length;
      length += extraBitsOf(prefix);
    }
    bits |= code << count;
    count += length & 255;
    store<u64>(at, bits);
    at += count >> 3;
    bits >>= count & 56;
    count &= 7;
  }
  writer.bits = bits;
  writer.count = count;
  writer.at = at;
}
