// The boolean entropy decoder (RFC 6386, section 7).
//
// `range` sits in the top byte of 64 bits, and `value` is lined up with it. The bits of `value` that have been loaded
// are followed by a single 1, so no count of them is kept.
import { EVEN_ODDS, LEAF } from "../syntax";

const TOP_BYTE: u64 = 0xff << 56;

/** 1 + (((range - 1) * probability) >> 8), arranged so that little of it waits for `range`. */
// @inline
export function splitOf(range: u64, probability: u64): u64 {
  return ((range >> 8) * probability + ((256 - probability) << 48)) & TOP_BYTE;
}

/** It never checks bounds: its buffer has `MAX_MACROBLOCK_BYTES` of zeroes after `end`, and callers ask `overran`. */
@unmanaged
export class BoolReader {
  value: u64;
  range: u64;
  next: usize;
  end: usize;
  /** Whether the partition goes on past `end`. */
  hasMore: bool;

  /** `value` with at least 32 bits, which is enough for four decisions. */
  @inline filled(value: u64): u64 {
    if (<u32>value) return value;
    const word = <u64>bswap<u32>(load<u32>(this.next));
    this.next += 4;
    return (value & (value - 1)) | (((word << 1) | 1) << (ctz(value) - 32));
  }

  /** Has no branch on the outcome, for decisions that are hard to foresee and only feed arithmetic. */
  @inline bit(probability: u32): u32 {
    const value = this.filled(this.value);
    const split = splitOf(this.range, probability);
    const isSet = value >= split;
    const range = select<u64>(this.range - split, split, isSet);
    this.range = range << clz(range);
    this.value = (value - select<u64>(split, 0, isSet)) << clz(range);
    return <u32>isSet;
  }

  decide(probability: u32): bool {
    return <bool>this.bit(probability);
  }

  tree(tree: usize, probabilities: usize): u32 {
    let node: u32 = 0;
    do node = load<u8>(tree + 2 * node + this.bit(load<u8>(probabilities + node)));
    while (node < <u32>LEAF);
    return node - LEAF;
  }

  flag(): bool {
    return this.decide(EVEN_ODDS);
  }

  literal(bits: i32): i32 {
    let value = 0;
    while (bits--) value = (value << 1) | <i32>this.flag();
    return value;
  }

  /** A flag, and if that is set, a magnitude and a sign. */
  optionalSigned(bits: i32): i32 {
    if (!this.flag()) return 0;
    const magnitude = this.literal(bits);
    return this.flag() ? -magnitude : magnitude;
  }

  /** Whether more bits have been used than there are. */
  @inline overran(): bool {
    return <i32>(this.next - this.end) > <i32>((63 - ctz(this.value)) >> 3);
  }
}
