// The boolean entropy encoder (RFC 6386, section 7). Decisions are queued, then coded in a loop with no branch on them.
import { allocate, create } from "../../../../memory";
import { EVEN_ODDS, LEAF } from "../syntax";

/** A decision is 16 bits: how likely its outcome was, out of 256, and then the outcome. */
// @inline
export function decision(probability: u32, bit: u32): u32 {
  return select<u32>(512 - probability, probability, bit);
}

/** Callers may queue this many decisions between calls of `makeRoom`. */
export const ROOM: u32 = 2048;

@unmanaged
export class BoolWriter {
  /** The interval's bottom: 8 bits that line up with `range`, `pending` bits above them, and perhaps a carry. */
  low: u64;
  range: u32;
  pending: u32;
  queue: usize;
  queueEnd: usize;
  /** Starts with a byte that catches a carry into what has been drained. */
  output: usize;
  outputEnd: usize;

  /** `capacity` is the most that is written between two drains. */
  static create(capacity: u32): BoolWriter {
    const writer = create<BoolWriter>();
    writer.range = 255;
    writer.queue = writer.queueEnd = allocate(4 * ROOM);
    writer.output = allocate(capacity + 2 * ROOM);
    writer.outputEnd = writer.output + 1;
    return writer;
  }

  @inline put(probability: u32, bit: u32): void {
    store<u16>(this.queueEnd, decision(probability, bit));
    this.queueEnd += 2;
  }

  flag(bit: bool): void {
    this.makeRoom();
    this.put(EVEN_ODDS, <u32>bit);
  }

  literal(value: u32, bits: u32): void {
    while (bits--) this.flag(<bool>((value >> bits) & 1));
  }

  optionalSigned(value: i32, bits: u32): void {
    this.flag(value != 0);
    if (!value) return;
    this.literal(abs(value), bits);
    this.flag(value < 0);
  }

  @inline makeRoom(): void {
    if (this.queueEnd - this.queue >= 2 * ROOM) this.code();
  }

  /** Pushes out every bit that a decoder will look at. */
  finish(): void {
    this.code();
    this.low <<= 40 - this.pending;
    this.emit(this.low >> 16);
    store<u16>(this.outputEnd, bswap<u16>(<u16>this.low));
    this.outputEnd = this.outputEnd - 2 + (this.pending + 7) / 8;
  }

  private code(): void {
    let low = this.low;
    let range = this.range;
    let pending = this.pending;
    for (let next = this.queue, end = this.queueEnd; next < end; next += 2) {
      // Either side of the split is (range * odds + 256 - odds - bit) >> 8, here worked out in the top 16 bits.
      const odds = <u32>load<u8>(next);
      const bit = <u32>load<u8>(next, 1);
      const scaled = range * (odds << 16) + ((256 - odds - bit) << 16);
      const shift = clz(scaled);
      low = (low + <u64>((range - (scaled >> 24)) & -bit)) << shift;
      range = (scaled >> 24) << shift;
      pending += shift;
      if (pending < 32) continue;
      pending -= 32;
      this.emit(low >> (pending + 8));
      low &= ((<u64>256) << pending) - 1;
    }
    this.low = low;
    this.range = range;
    this.pending = pending;
    this.queueEnd = this.queue;
  }

  /** Writes 32 bits. A 33rd is carried into the bytes before. */
  @inline private emit(bits: u64): void {
    let at = this.outputEnd;
    store<u32>(at, bswap<u32>(<u32>bits));
    this.outputEnd = at + 4;
    let carry = <u32>(bits >> 32);
    do {
      carry += <u32>load<u8>(--at);
      store<u8>(at, carry);
      carry >>= 8;
    } while (carry);
  }
}

/** For each leaf of a tree, 16 bits: the turns that lead to it, the first lowest, and then a 1. */
export function pathsOf(tree: usize, leaves: u32): usize {
  const paths = allocate(2 * leaves);
  for (let leaf: u32 = 0; leaf < leaves; leaf++) {
    let path: u32 = 1;
    let wanted = leaf + LEAF;
    for (let entry = 2 * leaves - 2; entry--;) {
      if (<u32>load<u8>(tree + entry) != wanted) continue;
      path = (path << 1) | (entry & 1);
      wanted = entry >> 1;
    }
    store<u16>(paths + 2 * leaf, path);
  }
  return paths;
}

/** Writes the decisions along a path, and returns where they end. */
export function spell(tree: usize, probabilities: usize, path: u32, to: usize): usize {
  for (let node: u32 = 0; path > 1; path >>= 1, to += 2) {
    store<u16>(to, decision(load<u8>(probabilities + node), path & 1));
    node = load<u8>(tree + 2 * node + (path & 1));
  }
  return to;
}

/** Where a writer's carry byte is, with its output after it. */
export function vp8Drained(writer: usize): usize {
  return changetype<BoolWriter>(writer).output;
}

/** How many bytes are there, with the carry byte. The caller takes them, and zeroes that byte. */
export function vp8Drain(pointer: usize): usize {
  const writer = changetype<BoolWriter>(pointer);
  const length = writer.outputEnd - writer.output;
  writer.outputEnd = writer.output + 1;
  return length;
}

export function vp8CreateWriter(capacity: u32): usize {
  return changetype<usize>(BoolWriter.create(capacity));
}

export function vp8FinishWriter(writer: usize): void {
  changetype<BoolWriter>(writer).finish();
}
