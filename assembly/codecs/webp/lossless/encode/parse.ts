// Turns pixels into tokens, along the cheapest path that it finds. Prices follow the tokens so far, so one parser suits
// photos, where copies seldom pay, and screenshots, which are little else.
import { allocate, create } from "../../../../memory";
import { FIRST_LENGTH_SYMBOL, MAX_COPY, NEARBY_CODES, WINDOW } from "../constants";
import { distanceOf, extraBitsOf, prefixOf } from "../format";
import { Frontier, POSITION, PRICE, SYMBOL, VALUE } from "./frontier";
import { ALPHA, BIT, BLUE, DISTANCE, GREEN, priceSymbols, RED } from "./histogram";
import { History } from "./history";
import { copyDistanceCode, copyLength, isCopy, isLiteral, packCopy, Tokens } from "./tokens";

const FARTHEST: u32 = WINDOW - NEARBY_CODES;
/** No copy costs much less. */
const CHEAPEST_COPY: u32 = 4 * BIT;
const CLEAR_GAIN: u32 = 4 * BIT;
/** After each `1 << PATIENCE_BITS` pixels with no copy worth having, the search skips one pixel more. */
const PATIENCE_BITS: u32 = 5;
const LONGEST_SKIP: i32 = 24;

@unmanaged
class Parser extends Frontier {
  tokens: Tokens;
  history: History;
  total: u32;
  prices: usize;
  /** How many places in a hash chain to try. */
  depth: u32;
  /** How many of the nearby codes to try, whose distances are in `distances`. */
  breadth: u32;
  distances: usize;
  /** For each distance up to `nearbyLimit`, its nearby code or 0. */
  nearby: usize;
  nearbyLimit: u32;
  /** The end of the last copy that looked well worth having. */
  lastGain: u32;
  /** The price of the pixel being searched from, on its own. */
  pixelPrice: u32;
  /** The last pixel of the latest run that was measured. */
  edge: u32;

  @inline priceOf(symbol: u32): u32 {
    return load<u8>(this.prices + symbol);
  }

  @inline codeOf(distance: u32): u32 {
    const code: u32 = distance <= this.nearbyLimit ? load<u8>(this.nearby + distance) : 0;
    return code ? code : distance + NEARBY_CODES;
  }

  /** Never 0: even the only symbol so far stops being so. */
  @inline priceOfPixel(symbol: u32, pixel: u32): u32 {
    const rest =
      this.priceOf(RED + ((pixel >> 16) & 255)) +
      this.priceOf(BLUE + (pixel & 255)) +
      this.priceOf(ALPHA + (pixel >> 24));
    return this.priceOf(GREEN + symbol) + select(rest, 0, isLiteral(symbol)) + 1;
  }
}

/** `chain` has a u32 for each pixel, up to a `WINDOW`. */
export function createParser(state: usize, pixels: usize, chain: usize, depth: u32, breadth: u32): usize {
  const tokens = changetype<Tokens>(state);
  const parser = create<Parser>();
  parser.bottom = allocate(Frontier.BYTES);
  parser.tokens = tokens;
  parser.total = tokens.width * tokens.height;
  parser.history = History.create(pixels, parser.total, tokens.cacheBits, chain);
  parser.prices = allocate(tokens.symbols);
  parser.depth = depth;
  parser.breadth = breadth;
  parser.distances = allocate(NEARBY_CODES * 4);
  parser.nearbyLimit = distanceOf(NEARBY_CODES, tokens.width);
  parser.nearby = allocate(parser.nearbyLimit + 1);
  for (let code: u32 = NEARBY_CODES; code > 0; code--) {
    const distance = distanceOf(code, tokens.width);
    store<u32>(parser.distances + (code - 1) * 4, distance);
    store<u8>(parser.nearby + distance, code);
  }
  return changetype<usize>(parser);
}

// @inline
function matchLength(at: usize, source: usize, longest: u32): u32 {
  for (let length: u32 = 0; length < longest; length += 4) {
    const different = i32x4.bitmask(i32x4.eq(v128.load(at + (length << 2)), v128.load(source + (length << 2)))) ^ 15;
    if (different) return min(length + ctz(different), longest);
  }
  return longest;
}

/** Adds a path through a copy, if it covers more than `known` pixels. Returns the longer of the two lengths. */
function followCopy(parser: Parser, position: u32, price: u32, distance: u32, known: u32): u32 {
  const at = parser.history.at(position);
  const length = matchLength(at, at - (distance << 2), min<u32>(MAX_COPY, parser.total - position));
  if (length <= known) return known;
  const code = parser.codeOf(distance);
  const symbol = FIRST_LENGTH_SYMBOL + prefixOf(length);
  const extraBits = extraBitsOf(prefixOf(length)) + extraBitsOf(prefixOf(code));
  const copyPrice = parser.priceOf(GREEN + symbol) + parser.priceOf(DISTANCE + prefixOf(code)) + extraBits * BIT;
  if (length * parser.pixelPrice > copyPrice + CLEAR_GAIN) parser.lastGain = position + length;
  parser.add(position + length, price + copyPrice, symbol, packCopy(length, code));
  return length;
}

/** If the path came by a single pixel that was searched from, a copy that covers that too has been followed already. */
// @inline
function mayBeat(at: usize, distance: u32, known: u32, searchedLast: bool): bool {
  const source = at - (distance << 2);
  const last = known << 2;
  if ((load<u32>(at) ^ load<u32>(source)) | (load<u32>(at + last) ^ load<u32>(source + last))) return false;
  return !searchedLast || load<u32>(at - 4) != load<u32>(source - 4);
}

/** Tries copies from the cheapest distance to the dearest, so each has to be longer than those before. */
// @inline
function followCopies(parser: Parser, position: u32, price: u32, searchedLast: bool): void {
  const history = parser.history;
  const at = history.at(position);
  const longest = min<u32>(MAX_COPY, parser.total - position);
  let known = parser.reach(price + CHEAPEST_COPY, position) - position;
  for (let code: u32 = 0; code < parser.breadth; code++) {
    const distance = load<u32>(parser.distances + (code << 2));
    if (distance <= position && mayBeat(at, distance, known, searchedLast))
      known = followCopy(parser, position, price, distance, known);
  }
  if (known >= longest) return;

  // A run is looked up by the edge that ends it.
  if (parser.edge < position) parser.edge = position + matchLength(at + 4, at, longest - 1);
  const edge = parser.edge;
  known = max(known, edge - position + 1);
  let source = load<u32>(history.head(edge));
  for (let tries = parser.depth; source > edge - position && edge - source <= FARTHEST;) {
    if (mayBeat(at, edge - source, known, searchedLast))
      known = followCopy(parser, position, price, edge - source, known);
    if (--tries == 0) break;
    source = load<u32>(history.link(source));
  }
}

// @inline
function place(greens: usize, values: usize, end: u32, symbol: u32, value: u32): void {
  store<u16>(greens + ((end - 1) << 1), symbol);
  store<u32>(values + ((end - 1) << 2), value);
}

/** Adds tokens for the pixels up to `end`, or a copy's length further. */
export function parsePixels(state: usize, end: u32): void {
  const parser = changetype<Parser>(state);
  const tokens = parser.tokens;
  const history = parser.history;
  const start = tokens.covered;
  // Until the path is known, each token lies at the place of its last pixel.
  const greens = tokens.greens + (tokens.length - start) * 2;
  const values = tokens.values + (tokens.length - start) * 4;
  let position = start;
  let price: u32 = 0;
  let searchedLast = false;
  priceSymbols(parser.prices, 1, tokens.histogram, tokens.symbols);
  parser.clear();

  while (position < end) {
    history.advance(position);
    const pixel = load<u32>(history.at(position));
    const symbol = history.take(pixel);
    parser.pixelPrice = parser.priceOfPixel(symbol, pixel);
    followCopies(parser, position, price, searchedLast);

    const skip = min<i32>(<i32>(position - parser.lastGain) >> PATIENCE_BITS, LONGEST_SKIP);
    if (skip > 0 || parser.isEmpty) {
      parser.clear();
      place(greens, values, ++position, symbol, pixel);
      for (const stop = min(position + max(skip, 0), end); position < stop;) {
        const next = load<u32>(history.at(position));
        place(greens, values, ++position, history.take(next), next);
      }
      history.length = position - 1;
      searchedLast = false;
    } else {
      parser.add(position + 1, price + parser.pixelPrice, symbol, pixel);
      const nearest = parser.pop();
      position = load<u32>(nearest, POSITION);
      price = load<u32>(nearest, PRICE);
      searchedLast = !isCopy(load<u32>(nearest, SYMBOL));
      place(greens, values, position, load<u32>(nearest, SYMBOL), load<u32>(nearest, VALUE));
    }
  }

  const first = traceBack(parser, greens, values, position);
  memory.copy(greens + (start << 1), greens + (first << 1), (position - first) << 1);
  memory.copy(values + (start << 2), values + (first << 2), (position - first) << 2);
  tokens.commit(position - first);
}

/** Gathers the tokens of the path that ends at `end` into the places just before it, and returns the first of those. */
function traceBack(parser: Parser, greens: usize, values: usize, end: u32): u32 {
  const start = parser.tokens.covered;
  let first = end;
  while (end > start) {
    let symbol = <u32>load<u16>(greens + ((end - 1) << 1));
    let value = load<u32>(values + ((end - 1) << 2));
    if (isCopy(symbol)) {
      // A search that skips finds a copy late, so it takes in the single pixels before it that it could have covered.
      const distance = distanceOf(copyDistanceCode(value), parser.tokens.width);
      let length = copyLength(value);
      for (end -= length; end > max(start, distance) && length < <u32>MAX_COPY; end--, length++) {
        const at = parser.history.at(end - 1);
        if (load<u32>(at) != load<u32>(at - (distance << 2)) || isCopy(load<u16>(greens + ((end - 1) << 1)))) break;
      }
      symbol = FIRST_LENGTH_SYMBOL + prefixOf(length);
      value = packCopy(length, copyDistanceCode(value));
    } else {
      end--;
    }
    place(greens, values, first--, symbol, value);
  }
  return first;
}
