// Reads the codes of a deflate block into decoding tables.
import { buildDecodingTable, entryBits, entrySymbol, maxTableEntries, rootEntry } from "../entropy/decoding-table";
import { REPEAT, RUN_SYMBOLS, runExtraBits, shortestRun } from "../entropy/length-runs";
import { allocate, create } from "../memory";
import {
  ALL_SYMBOLS,
  DISTANCE_SYMBOLS,
  distanceBase,
  distanceExtraBits,
  END_OF_BLOCK,
  FIRST_LENGTH,
  LAST_DISTANCE,
  LAST_LENGTH,
  lengthBase,
  lengthExtraBits,
  MAIN_SYMBOLS,
  RUN_ORDER,
  setFixedLengths,
} from "./alphabets";

export const MAIN_ROOT_BITS: u32 = 12;
export const DISTANCE_ROOT_BITS: u32 = 8;
const RUN_ROOT_BITS: u32 = 7;
/** The distance table comes first, and the main one this far after, so that one register finds both. */
export const MAIN_TABLE: usize = 4096;

/** An entry's top two flags count its literals, which are its value's low byte and then its high byte. */
export const LITERAL_SHIFT: u32 = 14;
export const LITERALS: u32 = 3 << LITERAL_SHIFT;
const ONE_LITERAL: u32 = 1 << LITERAL_SHIFT;
/** Flags the end of the block, whose value is 0, and the symbols that mean nothing. */
export const STOP: u32 = 1 << 13;
const MEANINGLESS: u32 = STOP | (1 << 16);

/** Reads bits by their position, which is slower than keeping them in a register, and needs no refills. */
@unmanaged
export class BitCursor {
  bytes: usize;
  position: u32;

  /** The next 25 bits or more. */
  @inline peek(): u32 {
    return load<u32>(this.bytes + (this.position >> 3)) >> (this.position & 7);
  }

  @inline take(count: u32): u32 {
    const bits = this.peek() & ((1 << count) - 1);
    this.position += count;
    return bits;
  }

  @inline align(): void {
    this.position = (this.position + 7) & ~7;
  }
}

function mainMeaning(symbol: u32): u32 {
  if (symbol < END_OF_BLOCK) return (symbol << 16) | ONE_LITERAL;
  if (symbol == END_OF_BLOCK) return STOP;
  return symbol > LAST_LENGTH ? MEANINGLESS : (lengthBase(symbol) << 16) | lengthExtraBits(symbol);
}

function distanceMeaning(symbol: u32): u32 {
  return symbol > LAST_DISTANCE ? MEANINGLESS : (distanceBase(symbol) << 16) | distanceExtraBits(symbol);
}

/** A block may have a single one-bit code, or no distance codes. The meaningless symbols take up the room left. */
function completeSparseCode(lengths: usize, symbols: u32): void {
  let total: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols && total < 2; symbol++) total += load<u8>(lengths + symbol);
  for (let symbol = symbols - 1; total < 2; total++, symbol--) store<u8>(lengths + symbol, 1);
}

/** Whether literals with short codes are over an eighth of the symbols. Among text and line art they seldom are. */
function pairsAreCommon(lengths: usize): bool {
  const shortBits = MAIN_ROOT_BITS / 2;
  let share: u32 = 0;
  for (let literal: u32 = 0; literal < END_OF_BLOCK; literal++) {
    const length = <u32>load<u8>(lengths + literal);
    if (length) share += (1 << shortBits) >> length;
  }
  return share > (1 << shortBits) / 8;
}

/** Where a root index holds two whole literal codes, makes its entry give both. It reads only lower entries. */
function pairLiterals(table: usize): void {
  for (let index: i32 = (1 << MAIN_ROOT_BITS) - 1; index >= 0; index--) {
    const first = load<u32>(table + (index << 2));
    const second = load<u32>(table + ((index >> first) << 2));
    const pair = first + (second & (ONE_LITERAL | 0xff)) + (entrySymbol(second) << 24);
    const fits = u32(entryBits(pair) <= MAIN_ROOT_BITS) << LITERAL_SHIFT;
    store<u32>(table + (index << 2), select(pair, first, first & second & fits));
  }
}

@unmanaged
export class BlockCodes {
  tables: usize;
  private meanings: usize;
  private lengths: usize;
  private fixed: bool;

  static create(): BlockCodes {
    const codes = create<BlockCodes>();
    codes.tables = allocate(MAIN_TABLE + maxTableEntries(MAIN_SYMBOLS, MAIN_ROOT_BITS) * 4);
    codes.meanings = allocate(ALL_SYMBOLS * 4);
    codes.lengths = allocate(ALL_SYMBOLS);
    for (let symbol: u32 = 0; symbol < ALL_SYMBOLS; symbol++) {
      const meaning = symbol < MAIN_SYMBOLS ? mainMeaning(symbol) : distanceMeaning(symbol - MAIN_SYMBOLS);
      store<u32>(codes.meanings + symbol * 4, meaning);
    }
    return codes;
  }

  useFixed(): void {
    if (this.fixed) return;
    setFixedLengths(this.lengths);
    this.fixed = this.build();
  }

  /** Reads a dynamic block's header, which is under 600 bytes, and returns whether it is valid. */
  read(input: BitCursor): bool {
    this.fixed = false;
    const mainCount = input.take(5) + FIRST_LENGTH;
    const distanceCount = input.take(5) + 1;
    if (mainCount > LAST_LENGTH + 1 || distanceCount > LAST_DISTANCE + 1) return false;
    if (!this.readLengths(input, mainCount + distanceCount)) return false;

    const lengths = this.lengths;
    memory.copy(lengths + MAIN_SYMBOLS, lengths + mainCount, distanceCount);
    memory.fill(lengths + mainCount, 0, MAIN_SYMBOLS - mainCount);
    memory.fill(lengths + MAIN_SYMBOLS + distanceCount, 0, DISTANCE_SYMBOLS - distanceCount);
    completeSparseCode(lengths, MAIN_SYMBOLS);
    completeSparseCode(lengths + MAIN_SYMBOLS, DISTANCE_SYMBOLS);
    return load<u8>(lengths + END_OF_BLOCK) != 0 && this.build();
  }

  private readLengths(input: BitCursor, count: u32): bool {
    const lengths = this.lengths;
    const listed = input.take(4) + 4;
    for (let i: u32 = 0; i < RUN_SYMBOLS; i++) {
      store<u8>(lengths + load<u8>(RUN_ORDER + i), i < listed ? input.take(3) : 0);
    }
    if (!buildDecodingTable(this.tables, RUN_ROOT_BITS, lengths, RUN_SYMBOLS)) return false;

    for (let done: u32 = 0; done < count;) {
      const entry = rootEntry(this.tables, RUN_ROOT_BITS, input.peek());
      if (!entryBits(entry)) return false;
      input.position += entryBits(entry);
      const symbol = entrySymbol(entry);
      const end = done + shortestRun(symbol) + input.take(runExtraBits(symbol));
      if (end > count || (symbol == REPEAT && !done)) return false;
      const length = symbol < REPEAT ? symbol : symbol == REPEAT ? <u32>load<u8>(lengths + done - 1) : 0;
      for (; done < end; done++) store<u8>(lengths + done, length);
    }
    return true;
  }

  private build(): bool {
    const distances = this.tables;
    const main = distances + MAIN_TABLE;
    const lengths = this.lengths;
    const meanings = this.meanings;
    const distanceLengths = lengths + MAIN_SYMBOLS;
    const distanceMeanings = meanings + MAIN_SYMBOLS * 4;
    if (!buildDecodingTable(distances, DISTANCE_ROOT_BITS, distanceLengths, DISTANCE_SYMBOLS, distanceMeanings)) {
      return false;
    }
    if (!buildDecodingTable(main, MAIN_ROOT_BITS, lengths, MAIN_SYMBOLS, meanings)) return false;
    if (pairsAreCommon(lengths)) pairLiterals(main);
    return true;
  }
}
