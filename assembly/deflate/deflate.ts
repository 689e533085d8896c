// Makes a zlib stream (RFC 1950 and 1951) from bytes that come in pieces.
import { allocate, create } from "../memory";
import { EMPTY_ADLER, updateAdler } from "./adler";
import { LONGEST_MATCH, WINDOW } from "./alphabets";
import { Block } from "./block";
import { BlockWriter } from "./block-writer";
import { Matcher } from "./matcher";

/** The bytes that are parsed at one set of prices. */
const STRETCH: usize = 8192;
/** A block ends once it has this size. Smaller ones follow the picture more closely, and each costs a header. */
const FULL_BLOCK: u32 = 20480;
/** At worst the last stretch is all matches of three bytes. */
const LARGEST_BLOCK: usize = STRETCH * 2 + FULL_BLOCK;
/** The prices are worked out again when the block has grown by this much. */
const REPRICING: u32 = 1024;
/** A search reads this far past its place, and enters places up to a match past it. */
const READ_AHEAD: usize = 320;
const ZLIB_HEADER: u32 = 0x9c78;

@unmanaged
class Deflater {
  matcher: Matcher;
  block: Block;
  writer: BlockWriter;
  /** In order: the window's start, the first byte not yet parsed, the end of the input, and the window's end. */
  window: usize;
  at: usize;
  end: usize;
  windowEnd: usize;
  output: usize;
  adler: u32;
  pricedAt: u32;
}

/** `mostInput` bounds each piece. The rest are the matcher's. */
export function createDeflater(mostInput: usize, depth: u32, lazyBelow: u32, patience: u32): usize {
  const deflater = create<Deflater>();
  deflater.matcher = Matcher.create(depth, lazyBelow, patience);
  deflater.block = Block.create(LARGEST_BLOCK);
  deflater.writer = BlockWriter.create();
  const windowBytes = mostInput + WINDOW + LONGEST_MATCH;
  deflater.window = allocate(windowBytes + READ_AHEAD);
  deflater.windowEnd = deflater.window + windowBytes;
  deflater.output = allocate(LARGEST_BLOCK + LARGEST_BLOCK / 8);
  return changetype<usize>(deflater);
}

/** Begins a stream of rows, each one byte and then pixels of `step` bytes. Returns where `deflate` puts each part of it. */
export function startDeflater(state: usize, step: u32, rowBytes: u32): usize {
  const deflater = changetype<Deflater>(state);
  const output = deflater.writer.output;
  deflater.at = deflater.end = deflater.window;
  deflater.adler = EMPTY_ADLER;
  deflater.pricedAt = 0;
  deflater.matcher.start(deflater.window, step, rowBytes);
  deflater.block.clear();
  output.at = deflater.output;
  output.bits = ZLIB_HEADER;
  output.count = 16;
  return deflater.output;
}

/** Where to put the next piece, once all before it has been deflated. */
export function deflaterInlet(state: usize, bytes: usize): usize {
  const deflater = changetype<Deflater>(state);
  if (deflater.end + bytes > deflater.windowEnd) {
    const shift = deflater.at - WINDOW - deflater.window;
    memory.copy(deflater.window, deflater.window + shift, deflater.end - deflater.window - shift);
    deflater.at -= shift;
    deflater.end -= shift;
    deflater.matcher.slide(deflater.window, shift);
  }
  deflater.end += bytes;
  return deflater.end - bytes;
}

/** Works on about `most` of the bytes that wait. Returns how many bytes of output that made, or -1 if none wait. */
export function deflate(state: usize, most: usize, isOver: bool): i32 {
  const deflater = changetype<Deflater>(state);
  const block = deflater.block;
  // Until the input is over, some is kept back for matches to run on into.
  const limit = min(isOver ? deflater.end : deflater.end - LONGEST_MATCH, deflater.at + most);
  if (deflater.at >= limit) return -1;
  while (deflater.at < limit) {
    const start = deflater.at;
    deflater.at = deflater.matcher.parse(block, start, min(start + STRETCH, limit), deflater.end);
    deflater.adler = updateAdler(deflater.adler, start, deflater.at - start);
    block.countLiterals();
    if (block.size - deflater.pricedAt >= REPRICING) {
      deflater.matcher.prices.update(block.counts);
      deflater.pricedAt = block.size;
    }
    if (block.size >= FULL_BLOCK) return writeBlock(deflater, false);
  }
  return 0;
}

/** Ends the stream, once nothing waits, and returns how many bytes that made. */
export function finishDeflater(state: usize): i32 {
  return writeBlock(changetype<Deflater>(state), true);
}

function writeBlock(deflater: Deflater, isLast: bool): i32 {
  const output = deflater.writer.output;
  output.at = deflater.output;
  deflater.writer.write(deflater.block, isLast);
  deflater.block.clear();
  deflater.pricedAt = 0;
  if (isLast) {
    output.align();
    output.write(bswap(deflater.adler), 32);
  }
  return <i32>(output.at - deflater.output);
}
