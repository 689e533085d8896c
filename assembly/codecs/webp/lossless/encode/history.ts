// What the pixels so far offer to the next: the colour cache, and hash chains of places that a copy could come from.
// Neither depends on how those pixels were coded.
import { allocate, create } from "../../../../memory";
import { FIRST_CACHE_SYMBOL, WINDOW } from "../constants";
import { cachePixel, cachePlace } from "../format";

const MOST_HASH_BITS: u32 = 17;
const MIXER: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;

/** Only edges, where a pixel differs from the next, are chained: flat runs would swamp the chains and tell nothing. */
@unmanaged
export class History {
  pixels: usize;
  /** How many pixels have been taken in. */
  length: u32;
  cache: usize;
  cacheBits: u32;
  /** For each hash, the latest edge; for each edge in the window, the one before with the same hash. 0 is none. */
  heads: usize;
  hashShift: u32;
  chain: usize;

  static create(pixels: usize, count: u32, cacheBits: u32, chain: usize): History {
    const history = create<History>();
    const hashBits = min(32 - clz(count), MOST_HASH_BITS);
    history.pixels = pixels;
    history.cache = allocate(4 << cacheBits);
    history.cacheBits = cacheBits;
    history.heads = allocate(4 << hashBits);
    history.hashShift = 64 - hashBits;
    history.chain = chain;
    return history;
  }

  @inline at(position: u32): usize {
    return this.pixels + (position << 2);
  }

  /** Where the latest edge is kept whose three pixels hash as those here do. */
  @inline head(position: u32): usize {
    const at = this.at(position);
    const hash = (load<u64>(at) * MIXER + <u64>load<u32>(at, 8)) * MIXER;
    return this.heads + ((<u32>(hash >> this.hashShift)) << 2);
  }

  @inline link(edge: u32): usize {
    return this.chain + ((edge & (WINDOW - 1)) << 2);
  }

  /** The green symbol for a pixel on its own, which goes into the cache. */
  @inline take(pixel: u32): u32 {
    const green = (pixel >> 8) & 255;
    if (!this.cacheBits) return green;
    const place = cachePlace(pixel, 32 - this.cacheBits);
    const cached = load<u32>(this.cache + (place << 2));
    store<u32>(this.cache + (place << 2), pixel);
    return select(FIRST_CACHE_SYMBOL + place, green, cached == pixel);
  }

  /** Takes in the pixels before `end`. */
  @inline advance(end: u32): void {
    // With no cache, the shift leaves one bit, and the slack after the allocation takes the writes.
    const cacheShift = 32 - max<u32>(this.cacheBits, 1);
    for (let position = this.length; position < end; position += 4) {
      const at = this.at(position);
      let edges = i32x4.bitmask(i32x4.ne(v128.load(at), v128.load(at, 4))) & ((1 << min<u32>(end - position, 4)) - 1);
      for (; edges; edges &= edges - 1) {
        const edge = position + ctz(edges);
        const head = this.head(edge);
        store<u32>(this.link(edge), load<u32>(head));
        store<u32>(head, edge);
        cachePixel(this.cache, cacheShift, load<u32>(this.at(edge)));
      }
    }
    if (end) cachePixel(this.cache, cacheShift, load<u32>(this.at(end - 1)));
    this.length = end;
  }
}
