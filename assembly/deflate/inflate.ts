// Inflates a zlib stream (RFC 1950 and 1951) that comes in pieces, into a window that slides.
import { entryCodeBits, entrySymbol, followLink, LINK, rootEntry } from "../entropy/decoding-table";
import { allocate, create } from "../memory";
import { EMPTY_ADLER, updateAdler } from "./adler";
import { DYNAMIC_BLOCK, FIXED_BLOCK, STORED_BLOCK, WINDOW } from "./alphabets";
import {
  BitCursor,
  BlockCodes,
  DISTANCE_ROOT_BITS,
  LITERAL_SHIFT,
  LITERALS,
  MAIN_ROOT_BITS,
  MAIN_TABLE,
  STOP,
} from "./block-codes";
import {
  INFLATE_CUT_SHORT,
  INFLATE_DAMAGED,
  INFLATE_ENDED,
  INFLATE_NEEDS_INPUT,
  INFLATE_READY,
  INFLATE_WRONG_CHECKSUM,
} from "./inflate-status";

/** No header is begun with less input than this, unless no more will come. */
const HEADER_ROOM: u32 = 1024;
/** The most that one turn of the symbol loop reads ahead. */
const TURN_ROOM: u32 = 32;
/** The most that one turn writes: some literals and the longest match, in fours of vectors. */
const OVERSHOOT: usize = 384;

enum Phase {
  StreamHeader,
  BlockHeader,
  Stored,
  Symbols,
  Checksum,
}

@unmanaged
class Inflater {
  input: BitCursor;
  inputBytes: u32;
  inputIsOver: bool;
  codes: BlockCodes;
  /** For each distance under 16, the lanes that repeat so many bytes across a vector. */
  patterns: usize;

  /** In order: the oldest byte that a match may copy, the first not yet taken, and the next to be written. */
  window: usize;
  unread: usize;
  output: usize;
  windowEnd: usize;

  phase: Phase;
  isLastBlock: bool;
  storedLeft: u32;
  adler: u32;
  /** Why it stopped for good, or `INFLATE_READY`. */
  outcome: i32;

  @inline get bytesLeft(): i32 {
    return this.inputBytes - ((this.input.position + 7) >> 3);
  }

  @inline endBlock(): void {
    this.phase = this.isLastBlock ? Phase.Checksum : Phase.BlockHeader;
  }
}

/** `mostInput` bounds each piece that is fed, and `mostOutput` each request. */
export function createInflater(mostInput: usize, mostOutput: usize): usize {
  const inflater = create<Inflater>();
  inflater.input = create<BitCursor>();
  inflater.input.bytes = allocate(mostInput + 2 * HEADER_ROOM);
  inflater.codes = BlockCodes.create();
  inflater.patterns = allocate(16 * 16);
  for (let i: u32 = 16; i < 16 * 16; i++) store<u8>(inflater.patterns + i, (i & 15) % (i >> 4));
  inflater.window = allocate(mostOutput + WINDOW + OVERSHOOT);
  inflater.windowEnd = inflater.window + WINDOW + mostOutput;
  return changetype<usize>(inflater);
}

/** Begins a stream. */
export function startInflater(state: usize): void {
  const inflater = changetype<Inflater>(state);
  inflater.input.position = inflater.inputBytes = 0;
  inflater.inputIsOver = false;
  inflater.unread = inflater.output = inflater.window;
  inflater.phase = Phase.StreamHeader;
  inflater.adler = EMPTY_ADLER;
  inflater.outcome = INFLATE_READY;
}

/** After `INFLATE_NEEDS_INPUT`: where to put the next piece. */
export function inflaterInlet(state: usize): usize {
  const inflater = changetype<Inflater>(state);
  const input = inflater.input;
  const used = input.position >> 3;
  inflater.inputBytes -= used;
  input.position &= 7;
  memory.copy(input.bytes, input.bytes + used, inflater.inputBytes);
  return input.bytes + inflater.inputBytes;
}

export function feedInflater(state: usize, bytes: u32, isLast: bool): void {
  const inflater = changetype<Inflater>(state);
  inflater.inputBytes += bytes;
  inflater.inputIsOver = isLast;
}

export function inflatedBytes(state: usize): usize {
  const inflater = changetype<Inflater>(state);
  return inflater.output - inflater.unread;
}

/** Where the next bytes are. They stay there until `inflate` is called again. */
export function takeInflated(state: usize, bytes: usize): usize {
  const inflater = changetype<Inflater>(state);
  inflater.unread += bytes;
  return inflater.unread - bytes;
}

/** Works until `wanted` bytes are ready to take, or it must stop. Returns a status. */
export function inflate(state: usize, wanted: usize): i32 {
  const inflater = changetype<Inflater>(state);
  if (inflater.unread + wanted > inflater.windowEnd) slide(inflater);
  const goal = inflater.unread + wanted;
  while (inflater.output < goal) {
    if (inflater.outcome != INFLATE_READY) return inflater.outcome;
    if (!inflater.inputIsOver && inflater.bytesLeft < <i32>HEADER_ROOM) return INFLATE_NEEDS_INPUT;
    const start = inflater.output;
    inflater.outcome = advance(inflater, goal);
    if (inflater.bytesLeft < 0) {
      inflater.output = start;
      inflater.outcome = INFLATE_CUT_SHORT;
    }
    inflater.adler = updateAdler(inflater.adler, start, inflater.output - start);
  }
  return INFLATE_READY;
}

function slide(inflater: Inflater): void {
  const shift = inflater.unread - WINDOW - inflater.window;
  memory.copy(inflater.window, inflater.window + shift, inflater.output - inflater.window - shift);
  inflater.unread -= shift;
  inflater.output -= shift;
}

function advance(inflater: Inflater, goal: usize): i32 {
  switch (inflater.phase) {
    case Phase.StreamHeader:
      return readStreamHeader(inflater);
    case Phase.BlockHeader:
      return readBlockHeader(inflater);
    case Phase.Stored:
      return copyStored(inflater, goal);
    case Phase.Symbols:
      // Near the end of the input it goes a turn at a time, so that only a turn is lost if that runs over.
      return decodeSymbols(inflater, inflater.bytesLeft > <i32>TURN_ROOM ? goal : inflater.output + 1);
    default:
      return readChecksum(inflater);
  }
}

function readStreamHeader(inflater: Inflater): i32 {
  const header = <u32>bswap(<u16>inflater.input.take(16));
  inflater.phase = Phase.BlockHeader;
  // Deflate, a window of at most 32 KB, and no dictionary.
  return (header & 0x8f20) == 0x0800 && header % 31 == 0 ? INFLATE_READY : INFLATE_DAMAGED;
}

function readBlockHeader(inflater: Inflater): i32 {
  const input = inflater.input;
  inflater.isLastBlock = input.take(1) != 0;
  const kind = input.take(2);
  if (kind == STORED_BLOCK) {
    input.align();
    inflater.phase = Phase.Stored;
    inflater.storedLeft = input.take(16);
    return (input.take(16) ^ inflater.storedLeft) == 0xffff ? INFLATE_READY : INFLATE_DAMAGED;
  }
  inflater.phase = Phase.Symbols;
  if (kind == FIXED_BLOCK) inflater.codes.useFixed();
  else if (kind != DYNAMIC_BLOCK || !inflater.codes.read(input)) return INFLATE_DAMAGED;
  return INFLATE_READY;
}

function copyStored(inflater: Inflater, goal: usize): i32 {
  const input = inflater.input;
  const bytes = min<u32>(min<u32>(inflater.storedLeft, inflater.bytesLeft), <u32>(goal - inflater.output));
  memory.copy(inflater.output, input.bytes + (input.position >> 3), bytes);
  input.position += bytes << 3;
  inflater.output += bytes;
  inflater.storedLeft -= bytes;
  if (!inflater.storedLeft) inflater.endBlock();
  return inflater.storedLeft && !bytes ? INFLATE_CUT_SHORT : INFLATE_READY;
}

function readChecksum(inflater: Inflater): i32 {
  const input = inflater.input;
  input.align();
  if (inflater.bytesLeft < 4) return INFLATE_ENDED;
  const stated = bswap(load<u32>(input.bytes + (input.position >> 3)));
  return stated == inflater.adler ? INFLATE_ENDED : INFLATE_WRONG_CHECKSUM;
}

/** A length's or a distance's base, and the extra bits after its code. */
// @inline
function entryValue(entry: u32, bits: u64): u32 {
  return entrySymbol(entry) + ((<u32>bits & ~(-1 << entry)) >> entryCodeBits(entry));
}

/** Writes one literal or two, and returns the place after them. */
// @inline
function putLiterals(output: usize, entry: u32): usize {
  store<u16>(output, entrySymbol(entry));
  return output + ((entry & LITERALS) >> LITERAL_SHIFT);
}

// @inline
function copyMatch(to: usize, end: usize, distance: u32, inflater: Inflater): void {
  const first = v128.load(to - distance);
  if (distance >= 16) {
    v128.store(to, first);
    for (to += 16; to < end; to += 64) {
      const from = to - distance;
      v128.store(to, v128.load(from));
      v128.store(to, v128.load(from, 16), 16);
      v128.store(to, v128.load(from, 32), 32);
      v128.store(to, v128.load(from, 48), 48);
    }
  } else {
    const lanes = inflater.patterns + (distance << 4);
    const pattern = i8x16.swizzle(first, v128.load(lanes));
    v128.store(to, pattern);
    // The last lane tells how far the vector runs into a repeat that it may not finish.
    const last = <u32>load<u8>(lanes, 15);
    const step = select<u32>(16, 15 - last, last + 1 == distance);
    for (to += step; to < end; to += step * 4) {
      v128.store(to, pattern);
      v128.store(to + step, pattern);
      v128.store(to + step * 2, pattern);
      v128.store(to + step * 3, pattern);
    }
  }
}

/**
 * The hot loop. A refill leaves all 64 bits valid and at least 56 counted, which is enough for three entries of
 * literals or one match, and for looking up the next entry before the next refill. Only the low six bits of `count`
 * mean anything, so whole entries are subtracted from it.
 */
function decodeSymbols(inflater: Inflater, goal: usize): i32 {
  const input = inflater.input;
  const tables = inflater.codes.tables;
  const inputGoal = input.bytes + inflater.inputBytes - TURN_ROOM / 2;
  let output = inflater.output;
  let status = INFLATE_READY;
  let at = input.bytes + (input.position >> 3);
  let bits = load<u64>(at) >> (input.position & 7);
  let count = 56 - (input.position & 7);
  at += 7;
  let entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);

  do {
    bits |= load<u64>(at) << count;
    at += (~count & 63) >> 3;
    count |= 56;

    if (entry & LITERALS) {
      bits >>= entry;
      count -= entry;
      output = putLiterals(output, entry);
      entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
      if (entry & LITERALS) {
        bits >>= entry;
        count -= entry;
        output = putLiterals(output, entry);
        entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
        if (entry & LITERALS) {
          bits >>= entry;
          count -= entry;
          output = putLiterals(output, entry);
          entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
          continue;
        }
      }
      bits |= load<u64>(at) << count;
      at += (~count & 63) >> 3;
      count |= 56;
    }

    if (entry & (LINK | STOP)) {
      if (entry & LINK) entry = followLink(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits, entry);
      if (entry & LITERALS) {
        bits >>= entry;
        count -= entry;
        output = putLiterals(output, entry);
        entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
        continue;
      }
      if (entry & STOP) {
        count -= entry;
        if (entrySymbol(entry)) status = INFLATE_DAMAGED;
        inflater.endBlock();
        break;
      }
    }

    const length = entryValue(entry, bits);
    bits >>= entry;
    count -= entry;
    entry = rootEntry(tables, DISTANCE_ROOT_BITS, bits);
    if (entry & LINK) entry = followLink(tables, DISTANCE_ROOT_BITS, bits, entry);
    const distance = entryValue(entry, bits);
    bits >>= entry;
    count -= entry;
    if (entry & STOP || output - inflater.window < distance) {
      status = INFLATE_DAMAGED;
      break;
    }
    entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
    copyMatch(output, output + length, distance, inflater);
    output += length;
  } while (output < goal && at < inputGoal);

  input.position = <u32>((at - input.bytes) << 3) - (count & 63);
  inflater.output = output;
  return status;
}
