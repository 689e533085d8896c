// From a scan's tokens to its optimal Huffman tables: as the file declares them, and as the writer looks them up.
import { assignCodes } from "../../../entropy/canonical-codes";
import { allocateCodeScratch, buildCodeLengths, bump, LONGEST_CODE } from "../../../entropy/code-lengths";
import { allocate, create } from "../../../memory";
import { BARE_SIZE, Chunk, DC_SIZE, SYMBOLS, VALUE_BITS } from "./tokens";

const DC_SYMBOLS: u32 = 12;
const AC_SYMBOLS: u32 = 256;
const LARGEST_AC_SIZE: u32 = 10;

@unmanaged
export class HuffmanTables {
  /** A u32 for each token symbol. */
  counts: usize;
  /** For each token symbol, two u32s: what to add to a token to get its code and value, and the length of those. */
  entries: usize;
  /** The bits that the counted tokens take. */
  bits: f64;
  // Scratch for one table. Its first symbol is a stand-in, whose code goes unused so that none is all ones (T.81, C).
  tableCounts: usize;
  lengths: usize;
  codes: usize;
  scratch: usize;
}

export function createJpegHuffmanTables(): usize {
  const tables = create<HuffmanTables>();
  tables.counts = allocate(SYMBOLS * 4);
  tables.entries = allocate(SYMBOLS * 8);
  tables.tableCounts = allocate((AC_SYMBOLS + 1) * 4);
  tables.lengths = allocate(AC_SYMBOLS + 1);
  tables.codes = allocate(AC_SYMBOLS * 2);
  tables.scratch = allocateCodeScratch(AC_SYMBOLS + 1);
  return changetype<usize>(tables);
}

export function countJpegChunk(pointer: usize, chunkPointer: usize): void {
  const counts = changetype<HuffmanTables>(pointer).counts;
  const chunk = changetype<Chunk>(chunkPointer);
  chunk.pad();
  for (let at = chunk.start, end = chunk.end; at < end; at += 8) {
    bump(counts, load<u16>(at, 0) >> VALUE_BITS, 1);
    bump(counts, load<u16>(at, 2) >> VALUE_BITS, 1);
    bump(counts, load<u16>(at, 4) >> VALUE_BITS, 1);
    bump(counts, load<u16>(at, 6) >> VALUE_BITS, 1);
  }
}

function define(tables: HuffmanTables, symbol: u32, code: u32, length: u32): void {
  const run = (symbol >> 4) & 15;
  const size = symbol & 15;
  let following = size === 0 ? run % 15 : size >= BARE_SIZE ? run : size;
  if (following > VALUE_BITS) following -= VALUE_BITS;
  store<u32>(tables.entries + symbol * 8, (code << following) - (symbol << VALUE_BITS));
  store<u32>(tables.entries + symbol * 8, length + following, 4);
  tables.bits += (load<u32>(tables.counts + symbol * 4) as f64) * (length + following);
}

/** Writes what a DHT segment says of one table (T.81, B.2.4), and returns its end. */
function declare(tables: HuffmanTables, name: u32, symbols: u32, at: usize): usize {
  const lengths = tables.lengths + 1;
  const places = tables.scratch;
  store<u8>(at, name);
  memory.fill(at + 1, 0, LONGEST_CODE);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = load<u8>(lengths + symbol);
    if (length !== 0) store<u8>(at + length, load<u8>(at + length) + 1);
  }
  let end = at + 1 + LONGEST_CODE;
  for (let length: u32 = 1; length <= LONGEST_CODE; length++) {
    store<u32>(places + length * 4, end);
    end += load<u8>(at + length);
  }
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = load<u8>(lengths + symbol);
    if (length !== 0) store<u8>(bump(places, length, 1), symbol);
  }
  return end;
}

// @inline
function tokenSymbol(slot: u32, isAc: bool, symbol: u32): u32 {
  return slot * 256 + (isAc ? symbol : symbol * 16 + DC_SIZE);
}

function buildTable(tables: HuffmanTables, slot: u32, isAc: bool, at: usize): usize {
  const symbols = isAc ? AC_SYMBOLS : DC_SYMBOLS;
  store<u32>(tables.tableCounts, 1);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const count = load<u32>(tables.counts + tokenSymbol(slot, isAc, symbol) * 4);
    store<u32>(tables.tableCounts + symbol * 4, isAc && (symbol & 15) > LARGEST_AC_SIZE ? 0 : count, 4);
  }
  if (buildCodeLengths(tables.tableCounts, symbols + 1, LONGEST_CODE, tables.lengths, tables.scratch) === 1) return at;
  assignCodes(tables.lengths + 1, symbols, tables.codes, tables.scratch);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = load<u8>(tables.lengths + symbol, 1);
    if (length !== 0) define(tables, tokenSymbol(slot, isAc, symbol), load<u16>(tables.codes + symbol * 2), length);
  }
  return declare(tables, (u32(isAc) << 4) | slot, symbols, at);
}

/** Builds the tables that the counted tokens use, and starts a new count. Writes a DHT segment's body, and returns its end. */
export function buildJpegHuffmanTables(pointer: usize, at: usize): usize {
  const tables = changetype<HuffmanTables>(pointer);
  tables.bits = 0;
  for (let count: u32 = 0; count <= VALUE_BITS; count++) define(tables, count * 16 + BARE_SIZE, 0, 0);
  for (let table: u32 = 0; table < 4; table++) at = buildTable(tables, table >> 1, (table & 1) === 1, at);
  memory.fill(tables.counts, 0, SYMBOLS * 4);
  return at;
}

export function jpegScanBits(pointer: usize): f64 {
  return changetype<HuffmanTables>(pointer).bits;
}
