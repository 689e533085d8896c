// The literals and matches of a deflate block, as they are gathered.
import { bump } from "../entropy/code-lengths";
import { allocate, create } from "../memory";
import { ALL_SYMBOLS, distanceSymbol, lengthSymbol, MAIN_SYMBOLS } from "./alphabets";

/** A match is a u32 count of the literals before it, a u16 length, and a u16 distance. */
export const MATCH_BYTES: usize = 8;

@unmanaged
export class Block {
  literals: usize;
  literalsEnd: usize;
  /** The literals before this are in `counts`, and those before `claimed` belong to a match. */
  counted: usize;
  claimed: usize;
  matches: usize;
  matchesEnd: usize;
  /** A u32 for each symbol of the main alphabet, and then of the distances'. */
  counts: usize;

  static create(mostSize: usize): Block {
    const block = create<Block>();
    block.literals = allocate(mostSize);
    block.matches = allocate((mostSize / 4 + 1) * MATCH_BYTES);
    block.counts = allocate(ALL_SYMBOLS * 4);
    return block;
  }

  /** Counts a match as four literals, which is the most that it can take to write. */
  @inline get size(): u32 {
    return <u32>(this.literalsEnd - this.literals + ((this.matchesEnd - this.matches) / MATCH_BYTES) * 4);
  }

  clear(): void {
    this.literalsEnd = this.counted = this.claimed = this.literals;
    this.matchesEnd = this.matches;
    memory.fill(this.counts, 0, ALL_SYMBOLS * 4);
  }

  @inline addLiterals(from: usize, end: usize): void {
    let to = this.literalsEnd;
    this.literalsEnd = to + end - from;
    do {
      v128.store(to, v128.load(from));
      to += 16;
      from += 16;
    } while (from < end);
  }

  @inline addMatch(length: u32, distance: u32): void {
    const match = this.matchesEnd;
    store<u32>(match, this.literalsEnd - this.claimed);
    store<u32>(match, length | (distance << 16), 4);
    this.matchesEnd = match + MATCH_BYTES;
    this.claimed = this.literalsEnd;
    bump(this.counts, lengthSymbol(length), 1);
    bump(this.counts, MAIN_SYMBOLS + distanceSymbol(distance), 1);
  }

  /** Brings `counts` up to date. */
  countLiterals(): void {
    const counts = this.counts;
    const end = this.literalsEnd;
    let at = this.counted;
    for (; at + 4 <= end; at += 4) {
      bump(counts, load<u8>(at), 1);
      bump(counts, load<u8>(at, 1), 1);
      bump(counts, load<u8>(at, 2), 1);
      bump(counts, load<u8>(at, 3), 1);
    }
    for (; at < end; at++) bump(counts, load<u8>(at), 1);
    this.counted = end;
  }
}
