import { entryBits, entrySymbol, lookUp } from "../../../../entropy/decoding-table";
import { create } from "../../../../memory";

/** Reads bits least significant first. It does not stop at `end`: callers ask `overran`, and leave room until then. */
@unmanaged
export class BitReader {
  bits: u64;
  count: u32;
  at: usize;
  end: usize;

  /** Tops `bits` up to 56 or more. */
  @inline refill(): void {
    this.bits |= load<u64>(this.at) << this.count;
    this.at += (63 - this.count) >> 3;
    this.count |= 56;
  }

  @inline drop(count: u32): void {
    this.bits >>= count;
    this.count -= count;
  }

  read(count: u32): u32 {
    this.refill();
    const value = <u32>this.bits & ((1 << count) - 1);
    this.drop(count);
    return value;
  }

  @inline readSymbol(table: usize, rootBits: u32): u32 {
    this.refill();
    const entry = lookUp(table, rootBits, this.bits);
    this.drop(entryBits(entry));
    return entrySymbol(entry);
  }

  @inline get overran(): bool {
    return this.at - (this.count >> 3) > this.end;
  }
}

export function createLosslessBits(input: usize, length: usize): usize {
  const reader = create<BitReader>();
  reader.at = input;
  reader.end = input + length;
  return changetype<usize>(reader);
}

export function readLosslessBits(reader: usize, count: u32): u32 {
  return changetype<BitReader>(reader).read(count);
}
