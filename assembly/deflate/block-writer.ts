// Writes a deflate block, with codes of its own or the fixed ones, whichever is shorter.
import { BitWriter } from "../entropy/bit-writer";
import { assignReversedCodes } from "../entropy/canonical-codes";
import { allocateCodeScratch, buildCodeLengths, bump } from "../entropy/code-lengths";
import { MAX_CODE_BITS } from "../entropy/decoding-table";
import { codeLengthRuns, RUN_SYMBOLS, runExtraBits } from "../entropy/length-runs";
import { allocate, create } from "../memory";
import {
  ALL_SYMBOLS,
  DISTANCE_SYMBOLS,
  DYNAMIC_BLOCK,
  distanceExtraBits,
  distanceSymbol,
  END_OF_BLOCK,
  FIRST_LENGTH,
  FIXED_BLOCK,
  LONGEST_MATCH,
  lengthExtraBits,
  lengthSymbol,
  MAIN_SYMBOLS,
  RUN_ORDER,
  SHORTEST_MATCH,
  setFixedLengths,
} from "./alphabets";
import { Block, MATCH_BYTES } from "./block";

const MAX_RUN_CODE_BITS: u32 = 7;
/** The ready codes are the literals', then the end of the block's, then one for each length of match. */
const MATCH_CODES: u32 = END_OF_BLOCK;

/** Some inflaters refuse a code with fewer than two symbols. */
function buildLengths(counts: usize, symbols: u32, limit: u32, lengths: usize, scratch: usize): void {
  for (let spare: u32 = 0; buildCodeLengths(counts, symbols, limit, lengths, scratch) < 2; spare++) {
    bump(counts, spare, 1);
  }
}

function codedBits(counts: usize, lengths: usize, symbols: u32): u32 {
  let bits: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++)
    bits += load<u32>(counts + symbol * 4) * load<u8>(lengths + symbol);
  return bits;
}

function withoutTrailingZeroes(lengths: usize, count: u32): u32 {
  while (!load<u8>(lengths + count - 1)) count--;
  return count;
}

/** A ready code has its bits above a byte that counts them. */
// @inline
function readyCode(table: usize, index: u32): u32 {
  return load<u32>(table + (index << 2));
}

@unmanaged
export class BlockWriter {
  output: BitWriter;
  private lengths: usize;
  private codes: usize;
  private ready: usize;
  private listed: usize;
  private runs: usize;
  private runCounts: usize;
  private scratch: usize;

  static create(): BlockWriter {
    const writer = create<BlockWriter>();
    writer.output = create<BitWriter>();
    writer.lengths = allocate(ALL_SYMBOLS);
    writer.codes = allocate(ALL_SYMBOLS * 2);
    writer.ready = allocate((MATCH_CODES + LONGEST_MATCH + 1) * 4);
    writer.listed = allocate(ALL_SYMBOLS);
    writer.runs = allocate(ALL_SYMBOLS * 2);
    writer.runCounts = allocate(RUN_SYMBOLS * 4);
    writer.scratch = allocateCodeScratch(MAIN_SYMBOLS);
    return writer;
  }

  /** A block never takes more than it would with the fixed codes: 9 bits a literal and 31 a match. */
  write(block: Block, isLast: bool): void {
    const output = this.output;
    const counts = block.counts;
    const lengths = this.lengths;
    bump(counts, END_OF_BLOCK, 1);
    output.write(u32(isLast), 1);
    const startAt = output.at;
    const startBits = output.bits;
    const startCount = output.count;

    buildLengths(counts, MAIN_SYMBOLS, MAX_CODE_BITS, lengths, this.scratch);
    buildLengths(counts + MAIN_SYMBOLS * 4, DISTANCE_SYMBOLS, MAX_CODE_BITS, lengths + MAIN_SYMBOLS, this.scratch);
    this.writeHeader();
    const headerBits = <u32>(output.at - startAt) * 8 + output.count - startCount;
    setFixedLengths(this.listed);
    if (codedBits(counts, this.listed, ALL_SYMBOLS) < codedBits(counts, lengths, ALL_SYMBOLS) + headerBits) {
      output.at = startAt;
      output.bits = startBits;
      output.count = startCount;
      output.write(FIXED_BLOCK, 2);
      setFixedLengths(lengths);
    }
    this.prepareCodes();
    this.writeSymbols(block);
  }

  private writeHeader(): void {
    const output = this.output;
    const listed = this.listed;
    const mainCount = withoutTrailingZeroes(this.lengths, MAIN_SYMBOLS);
    const distanceCount = withoutTrailingZeroes(this.lengths + MAIN_SYMBOLS, DISTANCE_SYMBOLS);
    memory.copy(listed, this.lengths, mainCount);
    memory.copy(listed + mainCount, this.lengths + MAIN_SYMBOLS, distanceCount);
    const runs = codeLengthRuns(listed, mainCount + distanceCount, this.runs, this.runCounts);

    const runLengths = listed;
    buildLengths(this.runCounts, RUN_SYMBOLS, MAX_RUN_CODE_BITS, runLengths, this.scratch);
    assignReversedCodes(runLengths, RUN_SYMBOLS, this.codes, this.scratch);
    let runCount = RUN_SYMBOLS;
    while (runCount > 4 && !load<u8>(runLengths + load<u8>(RUN_ORDER + runCount - 1))) runCount--;

    output.write(DYNAMIC_BLOCK, 2);
    output.write(mainCount - FIRST_LENGTH, 5);
    output.write(distanceCount - 1, 5);
    output.write(runCount - 4, 4);
    for (let i: u32 = 0; i < runCount; i++) output.write(load<u8>(runLengths + load<u8>(RUN_ORDER + i)), 3);
    for (let i: u32 = 0; i < runs; i++) {
      const symbol = <u32>load<u8>(this.runs + i * 2);
      output.write(load<u16>(this.codes + symbol * 2), load<u8>(runLengths + symbol));
      output.write(load<u8>(this.runs + i * 2, 1), runExtraBits(symbol));
    }
  }

  private prepareCodes(): void {
    const lengths = this.lengths;
    const codes = this.codes;
    assignReversedCodes(lengths, MAIN_SYMBOLS, codes, this.scratch);
    assignReversedCodes(lengths + MAIN_SYMBOLS, DISTANCE_SYMBOLS, codes + MAIN_SYMBOLS * 2, this.scratch);
    for (let symbol: u32 = 0; symbol <= END_OF_BLOCK; symbol++) {
      store<u32>(this.ready + symbol * 4, ((<u32>load<u16>(codes + symbol * 2)) << 8) | load<u8>(lengths + symbol));
    }
    for (let length = SHORTEST_MATCH; length <= LONGEST_MATCH; length++) {
      const symbol = lengthSymbol(length);
      const codeBits = <u32>load<u8>(lengths + symbol);
      const extraBits = lengthExtraBits(symbol);
      const extra = (length - SHORTEST_MATCH) & ((1 << extraBits) - 1);
      const bits = (extra << codeBits) | load<u16>(codes + symbol * 2);
      store<u32>(this.ready + (MATCH_CODES + length) * 4, (bits << 8) | (codeBits + extraBits));
    }
  }

  private writeSymbols(block: Block): void {
    const ready = this.ready;
    let literal = block.literals;
    let at = this.output.at;
    let bits = this.output.bits;
    let count = this.output.count;
    // One more entry claims the last literals.
    store<u32>(block.matchesEnd, block.literalsEnd - block.claimed);

    for (let match = block.matches; ; match += MATCH_BYTES) {
      const end = literal + load<u32>(match);
      for (; literal < end; literal += 3) {
        const first = readyCode(ready, load<u8>(literal));
        const second = select<u32>(readyCode(ready, load<u8>(literal, 1)), 0, literal + 1 < end);
        const third = select<u32>(readyCode(ready, load<u8>(literal, 2)), 0, literal + 2 < end);
        bits |= (((<u64>(((third >> 8) << second) | (second >> 8))) << first) | (first >> 8)) << count;
        count += (first + second + third) & 0xff;
        store<u64>(at, bits);
        at += count >> 3;
        bits >>= count & 56;
        count &= 7;
      }
      literal = end;
      if (match == block.matchesEnd) break;

      const length = readyCode(ready, MATCH_CODES + load<u16>(match, 4));
      const distance = <u32>load<u16>(match, 6);
      const symbol = distanceSymbol(distance);
      const codeBits = <u32>load<u8>(this.lengths + symbol, MAIN_SYMBOLS);
      const extraBits = distanceExtraBits(symbol);
      const extra = (distance - 1) & ((1 << extraBits) - 1);
      const distanceCode = (extra << codeBits) | load<u16>(this.codes + symbol * 2, MAIN_SYMBOLS * 2);
      bits |= (((<u64>distanceCode) << length) | (length >> 8)) << count;
      count += (length & 0xff) + codeBits + extraBits;
      store<u64>(at, bits);
      at += count >> 3;
      bits >>= count & 56;
      count &= 7;
    }

    this.output.at = at;
    this.output.bits = bits;
    this.output.count = count;
    const last = readyCode(ready, END_OF_BLOCK);
    this.output.write(last >> 8, last & 0xff);
  }
}
