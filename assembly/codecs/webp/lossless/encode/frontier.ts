// The ends of the paths that the parser is still following. The tail of a copy is a copy too, so a path that has got
// further for no more bits is as good in every way, and only a handful are ever worth keeping.

/** A path's end is four u32: where it has got to, its price, and its last token's green symbol and value. */
export const POSITION: u32 = 0;
export const PRICE: u32 = 4;
export const SYMBOL: u32 = 8;
export const VALUE: u32 = 12;
export const END_BYTES: u32 = 16;

const MOST_ENDS: u32 = 32;

/** A stack, whose top is the nearest and cheapest. */
@unmanaged
export class Frontier {
  bottom: usize;
  /** Just past the top. */
  next: usize;

  static readonly BYTES: u32 = (MOST_ENDS + 1) * END_BYTES;

  @inline get isEmpty(): bool {
    return this.next == this.bottom;
  }

  @inline clear(): void {
    this.next = this.bottom;
  }

  /** The end that it returns lasts until the next `add`. */
  @inline pop(): usize {
    this.next -= END_BYTES;
    return this.next;
  }

  /** How far a path has got for no more than `price`, or else `least`. */
  @inline reach(price: u32, least: u32): u32 {
    for (let end = this.bottom; end < this.next; end += END_BYTES) {
      if (load<u32>(end, PRICE) <= price) return max(least, load<u32>(end, POSITION));
    }
    return least;
  }

  add(position: u32, price: u32, symbol: u32, value: u32): void {
    const next = this.next;
    let place = this.bottom;
    for (; place < next && load<u32>(place, POSITION) >= position; place += END_BYTES) {
      if (load<u32>(place, PRICE) <= price) return;
      if (load<u32>(place, POSITION) == position) break;
    }
    let kept = place;
    while (kept < next && load<u32>(kept, PRICE) >= price) kept += END_BYTES;
    if (kept == place && next - this.bottom == MOST_ENDS * END_BYTES) return;

    if (kept == place) {
      for (let end = next; end > place; end -= END_BYTES) v128.store(end, v128.load(end - END_BYTES));
    } else {
      for (let i: u32 = 0; kept + i < next; i += END_BYTES) v128.store(place + i, v128.load(kept + i), END_BYTES);
    }
    this.next = place + END_BYTES + (next - kept);
    store<u32>(place, position, POSITION);
    store<u32>(place, price, PRICE);
    store<u32>(place, symbol, SYMBOL);
    store<u32>(place, value, VALUE);
  }
}
