// Remembers where bytes were last seen, and finds the best match for a place.
//
// It tries the last place with the same eight bytes, the last with the same pixel, and the row above, all without a
// branch. A deep search goes on down a chain of places with the same eight bytes.
import { allocate } from "../memory";
import { LONGEST_MATCH, WINDOW } from "./alphabets";

const HASHED: u32 = 8;
const LONG_BITS: u32 = 14;
const SHORT_BITS: u32 = 12;
const GOLDEN: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;
// The tables follow the fields, so that one register finds them all.
const LONG_HEADS: usize = 64;
const SHORT_HEADS: usize = LONG_HEADS + (2 << LONG_BITS);
const CHAINS: usize = SHORT_HEADS + (2 << SHORT_BITS);

/** A match is its worth above its distance, so the better of two is the greater. A byte is worth four distance bits. */
// @inline
function toMatch(length: u32, distance: u32): u32 {
  return (((length << 2) + clz(distance)) << 16) | distance;
}

// @inline
export function worthOf(match: u32): u32 {
  return match >> 16;
}

// @inline
export function distanceOf(match: u32): u32 {
  return match & 0xffff;
}

// @inline
export function lengthOf(match: u32): u32 {
  return (worthOf(match) - clz(distanceOf(match))) >> 2;
}

/** A bit for each of 16 bytes that is the same. */
// @inline
function sameBytes(bytes: v128, earlier: usize): u32 {
  return i8x16.bitmask(i8x16.eq(bytes, v128.load(earlier)));
}

// @inline
function commonLength(bytes: v128, earlier: usize): u32 {
  return ctz(~sameBytes(bytes, earlier));
}

/** The whole length of a match whose first 16 bytes are the same. It reads up to 272 bytes. */
// @inline
function longLength(at: usize, distance: u32): u32 {
  let length: u32 = 16;
  let same: u32;
  do {
    const next = at + length;
    same = sameBytes(v128.load(next), next - distance) | (sameBytes(v128.load(next, 16), next - distance + 16) << 16);
    length += 32;
  } while (same == u32.MAX_VALUE && length < LONGEST_MATCH);
  return min(length - 32 + ctz(~same), LONGEST_MATCH);
}

/** The tables hold the low bits of places. A stale one names some wrong place in the window, which does no harm. */
// @inline
function distanceTo(earlier: u32, place: u32): u32 {
  return ((place - earlier - 1) & (WINDOW - 1)) + 1;
}

/** Places count from `origin`. Each is entered once, in order, and never place 0: so no match starts before it. */
@unmanaged
export class Places {
  origin: usize;
  /** How far down the chain a deep search goes. */
  private depth: u32;
  private above: u32;
  private shortMultiplier: u32;

  static create(depth: u32): Places {
    const places = changetype<Places>(allocate(CHAINS + (depth ? 2 * WINDOW : 0)));
    places.depth = depth;
    return places;
  }

  @inline get isDeep(): bool {
    return this.depth > 0;
  }

  start(origin: usize, pixelBytes: u32, rowBytes: u32): void {
    this.origin = origin;
    this.above = rowBytes <= WINDOW ? rowBytes : 1;
    // Shifting the multiplier leaves the fourth byte out of the hash.
    this.shortMultiplier = (<u32>(GOLDEN >> 32)) << (pixelBytes == 4 ? 0 : 8);
    memory.fill(changetype<usize>(this) + LONG_HEADS, 0, CHAINS - LONG_HEADS);
  }

  @inline enter(at: usize, isDeep: bool): void {
    const place = <u32>(at - this.origin);
    const longHead = this.longHead(at);
    const shortHead = this.shortHead(at);
    if (isDeep) store<u16>(this.link(place), load<u16>(longHead, LONG_HEADS), CHAINS);
    store<u16>(longHead, place, LONG_HEADS);
    store<u16>(shortHead, place, SHORT_HEADS);
  }

  /** Enters a place, and gives its best match, whose length may be 0, or run past the end of the input. */
  @inline search(at: usize, isDeep: bool): u32 {
    const place = <u32>(at - this.origin);
    const long = distanceTo(load<u16>(this.longHead(at), LONG_HEADS), place);
    const short = distanceTo(load<u16>(this.shortHead(at), SHORT_HEADS), place);
    const above = min(this.above, place);
    this.enter(at, isDeep);

    const bytes = v128.load(at);
    let ofLong = commonLength(bytes, at - long);
    let ofAbove = commonLength(bytes, at - above);
    if ((ofLong | ofAbove) & 16) {
      if (ofLong == 16) ofLong = longLength(at, long);
      if (ofLong == LONGEST_MATCH) return toMatch(ofLong, long);
      if (ofAbove == 16) ofAbove = longLength(at, above);
    }
    const ofShort = commonLength(bytes, at - short);
    const match = max(toMatch(ofShort, short), max(toMatch(ofLong, long), toMatch(ofAbove, above)));
    return isDeep ? this.searchChain(at, match) : match;
  }

  /**
   * Only a match that runs on past the end of the best one can beat it. So the chain followed is that of the eight bytes
   * which end there: it is far shorter than that of the first eight, which are often blank.
   */
  private searchChain(at: usize, match: u32): u32 {
    const place = <u32>(at - this.origin);
    const bytes = v128.load(at);
    let offset: u32 = 0;
    let back: u32 = 0;
    for (let left = this.depth; left && lengthOf(match) < LONGEST_MATCH; left--) {
      const wanted = max(lengthOf(match) + 1, HASHED) - HASHED;
      if (wanted > offset) {
        offset = wanted;
        back = (place - load<u16>(this.longHead(at + offset), LONG_HEADS)) & (WINDOW - 1);
      } else {
        const farther = distanceTo(load<u16>(this.link(place - back), CHAINS), place);
        if (farther <= back) break;
        back = farther;
      }
      const distance = back + offset;
      if (distance > min(place, WINDOW)) break;
      const length = commonLength(bytes, at - distance);
      match = max(match, toMatch(length == 16 ? longLength(at, distance) : length, distance));
    }
    return match;
  }

  @inline private longHead(at: usize): usize {
    return changetype<usize>(this) + ((<u32>((load<u64>(at) * GOLDEN) >> (64 - LONG_BITS))) << 1);
  }

  @inline private shortHead(at: usize): usize {
    return changetype<usize>(this) + (((load<u32>(at) * this.shortMultiplier) >> (32 - SHORT_BITS)) << 1);
  }

  @inline private link(place: u32): usize {
    return changetype<usize>(this) + ((place & (WINDOW - 1)) << 1);
  }
}
