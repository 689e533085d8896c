/**
 * Writes bits least significant first, as deflate and lossless WebP do. It stores eight bytes at a time, so it needs
 * that much room past `at`. A hot loop copies the three fields into locals, and does there what `add` and `flush` do.
 */
@unmanaged
export class BitWriter {
  bits: u64;
  /** How many of `bits` wait to be written: under 8 after a flush, and never over 63. */
  count: u32;
  /** Where the next whole byte goes. It may be moved between writes, to drain the output. */
  at: usize;

  /** Adds up to 56 bits between flushes. `value` has no bits set past `length`. */
  @inline add(value: u64, length: u32): void {
    this.bits |= value << this.count;
    this.count += length;
  }

  @inline flush(): void {
    const count = this.count;
    store<u64>(this.at, this.bits);
    this.at += count >> 3;
    this.bits >>= count & 56;
    this.count = count & 7;
  }

  write(value: u32, length: u32): void {
    this.add(value, length);
    this.flush();
  }

  /** Fills the last byte with zeroes. */
  align(): void {
    this.write(0, -this.count & 7);
  }
}
