// From tokens to the bytes of a scan. WebAssembly has no byte swap, so bytes are first written backwards in memory,
// where a little-endian store puts the earliest bits first; the pass that stuffs them also turns them round.
import { allocate, create } from "../../../memory";
import { HuffmanTables } from "./huffman-tables";
import { Chunk, VALUE_BITS } from "./tokens";

@unmanaged
class BitWriter {
  tables: HuffmanTables;
  /** The low `count` bits are those that do not yet fill a byte. */
  bits: u64;
  count: u32;
  /** The end of the backward buffer. */
  backward: usize;
}

/** `mostBytes` is what a chunk can come to before stuffing. */
export function createJpegBitWriter(tables: usize, mostBytes: usize): usize {
  const writer = create<BitWriter>();
  writer.tables = changetype<HuffmanTables>(tables);
  writer.backward = allocate(mostBytes) + mostBytes;
  return changetype<usize>(writer);
}

/** Copies the bytes below `from`, down to `last`, with a zero after each 0xFF (T.81, B.1.1.5). Returns the copy's end. */
function turnAndStuff(from: usize, last: usize, to: usize): usize {
  // Whatever lies past the last byte must not be stuffed.
  v128.store(last - 16, i8x16.splat(0));
  while (from > last) {
    const backward = v128.load(from - 16);
    const bytes = i8x16.swizzle(backward, i8x16(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0));
    const marks = i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(-1)));
    v128.store(to, bytes);
    if (marks === 0) {
      from -= 16;
      to += 16;
    } else {
      const taken = ctz(marks) + 1;
      store<u8>(to + taken, 0);
      from -= taken;
      to += taken + 1;
    }
  }
  return to - (last - from);
}

// @inline
function lengthOf(entries: usize, token: u32): u32 {
  return load<u32>(entries + (token >> VALUE_BITS) * 8, 4);
}

// @inline
function codeOf(entries: usize, token: u32): u32 {
  return load<u32>(entries + (token >> VALUE_BITS) * 8) + token;
}

/** Writes a chunk's whole bytes backwards, and returns where the last of them is. */
function writeBackward(writer: BitWriter, chunk: Chunk): usize {
  const entries = writer.tables.entries;
  let bits = writer.bits;
  let count = writer.count;
  let at = writer.backward - 8;
  // A token takes at most 23 bits, so two fit beside what is left over.
  for (let next = chunk.start, end = chunk.end; next < end; next += 4) {
    const first: u32 = load<u16>(next);
    const second: u32 = load<u16>(next, 2);
    const secondLength = lengthOf(entries, second);
    const length = lengthOf(entries, first) + secondLength;
    bits = (bits << length) | (((codeOf(entries, first) as u64) << secondLength) | codeOf(entries, second));
    count += length;
    store<u64>(at, rotr(bits, count as u64));
    at -= count >> 3;
    count &= 7;
  }
  writer.bits = bits;
  writer.count = count;
  return at + 8;
}

/** Writes a counted chunk's bytes at `to`, and returns their end. After a scan's last chunk, ones fill the last byte. */
export function writeJpegChunk(pointer: usize, chunkPointer: usize, to: usize): usize {
  const writer = changetype<BitWriter>(pointer);
  const chunk = changetype<Chunk>(chunkPointer);
  let last = writeBackward(writer, chunk);
  if (!chunk.next && writer.count > 0) {
    store<u8>(--last, ((writer.bits as u32) << (8 - writer.count)) | (255 >> writer.count));
    writer.count = 0;
  }
  return turnAndStuff(writer.backward, last, to);
}
