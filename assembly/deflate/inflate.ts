// Inflates a zlib stream (RFC 1950 and 1951) that comes in pieces, into a window that slides.
import { allocate, create } from "../memory";
import { EMPTY_ADLER, updateAdler } from "./adler";
import { DYNAMIC_BLOCK, FIXED_BLOCK, STORED_BLOCK, WINDOW } from "./alphabets";
import { BitCursor, BlockCodes } from "./block-codes";
import { decodeSymbols, OVERSHOOT, TURN_ROOM } from "./decode-symbols";
import {
  INFLATE_CUT_SHORT,
  INFLATE_DAMAGED,
  INFLATE_ENDED,
  INFLATE_NEEDS_INPUT,
  INFLATE_READY,
  INFLATE_WRONG_CHECKSUM,
} from "./inflate-status";
import { Inflater, Phase } from "./inflater";

/** No header is begun with less input than this, unless no more will come. */
const HEADER_ROOM: u32 = 1024;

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

/** How many blocks were begun since this was last asked. Each takes time, however little it holds. */
export function takeBlockCount(state: usize): u32 {
  const inflater = changetype<Inflater>(state);
  const blocks = inflater.blocks;
  inflater.blocks = 0;
  return blocks;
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
  inflater.blocks++;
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
