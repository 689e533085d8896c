// Huffman tables are made from the whole scan's counts, so a scan is held until the picture ends, as u16 tokens:
//
//   15       14..11   10..7   6..0
//   chroma   run      size    the bits that follow the code
//
// `run` and `size` are the standard's AC symbol. Two sizes that it does not use stand for a DC symbol and for bits with
// no code. Where more than seven bits follow a code, the last seven are a token of their own.
import { allocate, create } from "../../../memory";

export const VALUE_BITS: u32 = 7;
export const VALUE_MASK: u32 = (1 << VALUE_BITS) - 1;
export const RUN_SHIFT: u32 = VALUE_BITS + 4;
/** A token without its value is a symbol. */
export const SYMBOLS: u32 = 512;

/** As a size: `run` is the size of a DC difference. */
export const DC_SIZE: u32 = 15;
/** As a size: `run` is a number of bits, with no code before them. */
export const BARE_SIZE: u32 = 14;

export const CHROMA: u32 = 1 << 15;
export const END_OF_BLOCK: u32 = 0;
export const SIXTEEN_ZEROS: u32 = 15 << RUN_SHIFT;
export const NOTHING: u32 = BARE_SIZE << VALUE_BITS;

/** No block makes more than two tokens a coefficient; the rest is for the end of a run, and padding. */
const MOST_BYTES_A_BLOCK: usize = 2 * (2 * 64 + 16);

// @inline
export function put(at: usize, token: u32): usize {
  store<u16>(at, token);
  return at + 2;
}

// @inline
export function bareBits(value: u32, count: u32): u32 {
  return (count << RUN_SHIFT) | NOTHING | value;
}

/** Writes a token that has no value yet, and the `count` bits of `value` that follow its code. */
// @inline
export function putWithBits(at: usize, token: u32, value: u32, count: u32): usize {
  if (count <= VALUE_BITS) return put(at, token | value);
  return put(put(at, token | (value >> VALUE_BITS)), bareBits(value & VALUE_MASK, VALUE_BITS));
}

// @inline
export function sizeOf(level: i32): u32 {
  return 32 - clz(abs(level));
}

/** A negative level is coded as the low bits of one less than it (T.81, F.1.2.1). */
// @inline
export function bitsOf(level: i32, size: u32): u32 {
  return (level + (level >> 31)) & ((1 << size) - 1);
}

/** Writes a nonzero AC level that follows `run` zeros. */
export function putLevel(at: usize, table: u32, run: u32, level: i32): usize {
  for (; run > 15; run -= 16) at = put(at, table | SIXTEEN_ZEROS);
  const size = sizeOf(level);
  return putWithBits(at, table | (run << RUN_SHIFT) | (size << VALUE_BITS), bitsOf(level, size), size);
}

/** Its tokens follow it in memory. */
@unmanaged
export class Chunk {
  next: Chunk | null;
  end: usize;

  @inline
  get start(): usize {
    return changetype<usize>(this) + offsetof<Chunk>();
  }

  /** Lets a reader take four tokens at a time. */
  @inline
  pad(): void {
    v128.store(this.end, i16x8.splat(NOTHING as i16));
  }
}

/** Tokens in a list of chunks, so that memory follows the size of the file. */
@unmanaged
export class Tokens {
  first: Chunk;
  last: Chunk;
  chunkBytes: usize;
  /** Past this, the last chunk may have no room for a block. */
  limit: usize;

  static create(chunkBytes: usize): Tokens {
    const tokens = create<Tokens>();
    tokens.chunkBytes = chunkBytes;
    tokens.first = tokens.addChunk();
    return tokens;
  }

  /** Where the next block's tokens go, when the last ended `at`. */
  @inline
  roomForBlock(at: usize): usize {
    return at <= this.limit ? at : this.moveOn(at);
  }

  private moveOn(at: usize): usize {
    const full = this.last;
    full.end = at;
    full.next = this.addChunk();
    return this.last.start;
  }

  private addChunk(): Chunk {
    const chunk = changetype<Chunk>(allocate(offsetof<Chunk>() + this.chunkBytes));
    chunk.end = chunk.start;
    this.limit = chunk.start + this.chunkBytes - MOST_BYTES_A_BLOCK;
    this.last = chunk;
    return chunk;
  }
}

export function createJpegTokens(chunkBytes: usize): usize {
  return changetype<usize>(Tokens.create(chunkBytes));
}

/** The chunk after this one, or the first after 0. Past the last, it is 0. */
export function nextJpegChunk(tokens: usize, chunk: usize): usize {
  return changetype<usize>(chunk === 0 ? changetype<Tokens>(tokens).first : changetype<Chunk>(chunk).next);
}
