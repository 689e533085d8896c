// An image as the literals, cached colours and copies that will be written.
import { allocate, create } from "../../../../memory";
import { FIRST_CACHE_SYMBOL, FIRST_LENGTH_SYMBOL, MAX_COPY } from "../constants";
import { prefixOf, tilesAcross } from "../format";
import { ALPHA, BLUE, count, DISTANCE, GREEN, RED } from "./histogram";

const LENGTH_BITS: u32 = 12;

// @inline
export function packCopy(length: u32, distanceCode: u32): u32 {
  return ((distanceCode - 1) << LENGTH_BITS) | (length - 1);
}

// @inline
export function copyLength(value: u32): u32 {
  return (value & (MAX_COPY - 1)) + 1;
}

// @inline
export function copyDistanceCode(value: u32): u32 {
  return (value >> LENGTH_BITS) + 1;
}

// @inline
export function isLiteral(symbol: u32): bool {
  return symbol < <u32>FIRST_LENGTH_SYMBOL;
}

// @inline
export function isCopy(symbol: u32): bool {
  return symbol - FIRST_LENGTH_SYMBOL < <u32>(FIRST_CACHE_SYMBOL - FIRST_LENGTH_SYMBOL);
}

@unmanaged
export class Tokens {
  width: u32;
  height: u32;
  cacheBits: u32;
  /** A u16 for each token: its symbol in the green code. */
  greens: usize;
  /** A u32 for each token: a literal's pixel, or a packed copy. */
  values: usize;
  length: u32;
  /** How many pixels they cover. */
  covered: u32;
  /** How many symbols a histogram has. */
  symbols: u32;
  histogram: usize;
  tileBits: u32;
  across: u32;
  /** A span is one row of one tile. For each in the order written, and one more: the first token from its start on. */
  spans: usize;
  /** The next span whose first token is not yet known. */
  spanX: u32;
  spanY: u32;

  @inline spanStart(span: u32): u32 {
    return load<u32>(this.spans + (span << 2));
  }

  /** Takes in tokens that have been put after the last: counts them, and notes which of them start spans. */
  commit(added: u32): void {
    const histogram = this.histogram;
    const greens = this.greens;
    const values = this.values;
    const length = this.length + added;
    let token = this.length;
    let covered = this.covered;
    while (this.spanY <= this.height) {
      const spanStart = this.spanY * this.width + (this.spanX << this.tileBits);
      for (; covered < spanStart && token < length; token++) {
        covered += countToken(histogram, load<u16>(greens + (token << 1)), load<u32>(values + (token << 2)));
      }
      if (covered < spanStart) break;
      store<u32>(this.spans + ((this.spanY * this.across + this.spanX) << 2), token);
      if (++this.spanX < this.across) continue;
      this.spanX = 0;
      this.spanY++;
    }
    this.length = length;
    this.covered = covered;
  }
}

/** `greens` and `values` have room for a token a pixel. `cacheBits` is not 1. */
export function createTokens(
  width: u32,
  height: u32,
  greens: usize,
  values: usize,
  cacheBits: u32,
  tileBits: u32,
): usize {
  const tokens = create<Tokens>();
  tokens.width = width;
  tokens.height = height;
  tokens.cacheBits = cacheBits;
  tokens.greens = greens;
  tokens.values = values;
  tokens.symbols = GREEN + FIRST_CACHE_SYMBOL + (cacheBits ? 1 << cacheBits : 0);
  tokens.histogram = allocate(tokens.symbols * 4);
  tokens.tileBits = tileBits;
  tokens.across = tilesAcross(width, tileBits);
  tokens.spans = allocate((tokens.across * height + 1) * 4);
  return changetype<usize>(tokens);
}

/** Returns how many pixels the token covers. */
// @inline
export function countToken(histogram: usize, symbol: u32, value: u32): u32 {
  count(histogram + GREEN * 4, symbol);
  if (isLiteral(symbol)) {
    count(histogram + RED * 4, (value >> 16) & 255);
    count(histogram + BLUE * 4, value & 255);
    count(histogram + ALPHA * 4, value >> 24);
  } else if (isCopy(symbol)) {
    count(histogram + DISTANCE * 4, prefixOf(copyDistanceCode(value)));
    return copyLength(value);
  }
  return 1;
}
