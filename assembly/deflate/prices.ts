// What each symbol is likely to cost, in eighths of a bit, going by those of late.
import { allocate } from "../memory";
import {
  ALL_SYMBOLS,
  DISTANCE_SYMBOLS,
  distanceExtraBits,
  distanceSymbol,
  END_OF_BLOCK,
  lengthExtraBits,
  lengthSymbol,
  MAIN_SYMBOLS,
  SHORTEST_MATCH,
} from "./alphabets";

const BIT: u32 = 8;
/** About the least that a match costs. */
const CHEAP_MATCH: u32 = 14 * BIT;
/** A match must save this much, since it may cut into a better one. */
const LEAST_SAVING: u32 = 2 * BIT;
/** A byte for each symbol follows the fields. */
const TABLE: usize = 4;

/** In eighths, and offset. A float's exponent and the top of its fraction are within a quarter of a bit of it. */
// @inline
function logarithm(count: u32): u32 {
  return reinterpret<u32>(<f32>(<i32>count)) >> 20;
}

@unmanaged
export class Prices {
  /** A match of fewer bytes is hardly ever cheaper than its literals. */
  shortestMatch: u32;

  static create(): Prices {
    return changetype<Prices>(allocate(TABLE + ALL_SYMBOLS));
  }

  guess(): void {
    const table = changetype<usize>(this) + TABLE;
    memory.fill(table, <u8>(7 * BIT), MAIN_SYMBOLS);
    memory.fill(table + MAIN_SYMBOLS, <u8>(5 * BIT), DISTANCE_SYMBOLS);
    store<u8>(table, 3 * BIT);
    this.shortestMatch = SHORTEST_MATCH;
  }

  update(counts: usize): void {
    this.priceAlphabet(counts, 0, MAIN_SYMBOLS, 11 * BIT);
    this.priceAlphabet(counts, MAIN_SYMBOLS, ALL_SYMBOLS, 6 * BIT);
    let literals: u32 = 1;
    let total = 8 * BIT;
    for (let byte: u32 = 0; byte < END_OF_BLOCK; byte++) {
      literals += load<u32>(counts + byte * 4);
      total += load<u32>(counts + byte * 4) * this.of(byte);
    }
    this.shortestMatch = max(SHORTEST_MATCH, (CHEAP_MATCH * literals) / total);
  }

  /** Whether a match is cheaper than its bytes as literals. Unless it is to be exact, three of them stand for all. */
  @inline favourMatch(at: usize, length: u32, distance: u32, isExact: bool): bool {
    const ofLength = lengthSymbol(length);
    const ofDistance = distanceSymbol(distance);
    const extraBits = lengthExtraBits(ofLength) + distanceExtraBits(ofDistance);
    const price = this.of(ofLength) + this.of(MAIN_SYMBOLS + ofDistance) + extraBits * BIT + LEAST_SAVING;
    let literals = this.of(load<u8>(at)) + this.of(load<u8>(at, 1)) + this.of(load<u8>(at, 2));
    if (!isExact) return literals * length > price * 3;
    for (let i: u32 = 3; i < length && literals <= price; i++) literals += this.of(load<u8>(at + i));
    return literals > price;
  }

  @inline private of(symbol: u32): u32 {
    return load<u8>(changetype<usize>(this) + symbol, TABLE);
  }

  /** `dearest` keeps a symbol that was seldom chosen from being priced out for good. */
  private priceAlphabet(counts: usize, first: u32, end: u32, dearest: u32): void {
    let total = (end - first) >> 2;
    for (let symbol = first; symbol < end; symbol++) total += load<u32>(counts + symbol * 4);
    for (let symbol = first; symbol < end; symbol++) {
      const price = logarithm(total) - logarithm(load<u32>(counts + symbol * 4) + 1);
      store<u8>(changetype<usize>(this) + symbol, min(max(price, BIT), dearest), TABLE);
    }
  }
}
