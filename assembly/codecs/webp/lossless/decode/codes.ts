// Reads a group of five prefix codes (RFC 9649, 3.7.2) into tables at fixed offsets, so that one pointer finds them all.
import { buildDecodingTable, entrySymbol, MAX_CODE_BITS, maxTableEntries } from "../../../../entropy/decoding-table";
import { REPEAT, RUN_SYMBOLS, runExtraBits, shortestRun } from "../../../../entropy/length-runs";
import { DISTANCE_SYMBOLS, FIRST_CACHE_SYMBOL, MAX_CACHE_BITS } from "../constants";
import { LENGTH_CODE_ORDER } from "../format";
import { BitReader } from "./bit-reader";

export const ROOT_BITS: u32 = 10;
export const DISTANCE_ROOT_BITS: u32 = 8;
const LENGTH_ROOT_BITS: u32 = 7;

/** The same as `maxTableEntries`, which cannot be called for a constant. */
const CHANNEL_TABLE_BYTES: u32 = 4 * ((1 << ROOT_BITS) + 256 + (2 << (MAX_CODE_BITS - ROOT_BITS)));

/** A code with one symbol takes no bits. A group begins with the channels that those fix, and which they are. */
export const FIXED_CHANNELS: u32 = 0;
export const VARYING_CHANNELS: u32 = 4;
export const RED_TABLE: u32 = 8;
export const BLUE_TABLE: u32 = RED_TABLE + CHANNEL_TABLE_BYTES;
export const ALPHA_TABLE: u32 = BLUE_TABLE + CHANNEL_TABLE_BYTES;
export const DISTANCE_TABLE: u32 = ALPHA_TABLE + CHANNEL_TABLE_BYTES;
export const GREEN_TABLE: u32 = DISTANCE_TABLE + CHANNEL_TABLE_BYTES / 2;

// Scratch, filled afresh for each code.
const LENGTHS = memory.data(FIRST_CACHE_SYMBOL + (1 << MAX_CACHE_BITS), 16);
const LENGTH_TABLE = memory.data(4 << LENGTH_ROOT_BITS, 16);

// @inline
function greenSymbols(cacheBits: u32): u32 {
  return FIRST_CACHE_SYMBOL + (cacheBits ? 1 << cacheBits : 0);
}

export function groupBytes(cacheBits: u32): u32 {
  return GREEN_TABLE + 4 * maxTableEntries(greenSymbols(cacheBits), ROOT_BITS);
}

function readSimpleLengths(reader: BitReader): void {
  const hasSecond = reader.read(1);
  store<u8>(LENGTHS + reader.read(reader.read(1) ? 8 : 1), 1);
  if (hasSecond) store<u8>(LENGTHS + reader.read(8), 1);
}

function readCodedLengths(reader: BitReader, symbols: u32): bool {
  const stored: u32 = 4 + reader.read(4);
  for (let i: u32 = 0; i < stored; i++) store<u8>(LENGTHS + load<u8>(LENGTH_CODE_ORDER + i), reader.read(3));
  if (!buildDecodingTable(LENGTH_TABLE, LENGTH_ROOT_BITS, LENGTHS, RUN_SYMBOLS)) return false;
  memory.fill(LENGTHS, 0, RUN_SYMBOLS);

  let runs: u32 = reader.read(1) ? 2 + reader.read(2 + 2 * reader.read(3)) : symbols;
  if (runs > symbols) return false;
  let lastLength: u32 = 8;
  for (let symbol: u32 = 0; symbol < symbols && runs > 0; runs--) {
    const code = reader.readSymbol(LENGTH_TABLE, LENGTH_ROOT_BITS);
    if (code < REPEAT) {
      store<u8>(LENGTHS + symbol++, code);
      lastLength = code ? code : lastLength;
      continue;
    }
    const run = shortestRun(code) + reader.read(runExtraBits(code));
    if (symbol + run > symbols) return false;
    if (code == REPEAT) memory.fill(LENGTHS + symbol, <u8>lastLength, run);
    symbol += run;
  }
  return true;
}

function readCode(reader: BitReader, table: usize, rootBits: u32, symbols: u32): bool {
  memory.fill(LENGTHS, 0, symbols);
  if (reader.read(1)) readSimpleLengths(reader);
  else if (!readCodedLengths(reader, symbols)) return false;
  return !reader.overran && buildDecodingTable(table, rootBits, LENGTHS, symbols) != 0;
}

function readChannelCode(reader: BitReader, group: usize, table: u32, shift: u32): bool {
  if (!readCode(reader, group + table, ROOT_BITS, 256)) return false;
  const entry = load<u32>(group + table);
  const isFixed = <u16>entry == 0;
  const field = group + (isFixed ? FIXED_CHANNELS : VARYING_CHANNELS);
  store<u32>(field, load<u32>(field) | ((isFixed ? entrySymbol(entry) : 0xff) << shift));
  return true;
}

export function readGroup(reader: BitReader, group: usize, cacheBits: u32): bool {
  return (
    readCode(reader, group + GREEN_TABLE, ROOT_BITS, greenSymbols(cacheBits)) &&
    readChannelCode(reader, group, RED_TABLE, 16) &&
    readChannelCode(reader, group, BLUE_TABLE, 0) &&
    readChannelCode(reader, group, ALPHA_TABLE, 24) &&
    readCode(reader, group + DISTANCE_TABLE, DISTANCE_ROOT_BITS, DISTANCE_SYMBOLS)
  );
}
