// Shares the tiles out among groups of codes, by k-means. A symbol's prices in all 16 groups are one vector, so a
// tile is priced in all of them for the work of one.
import { allocate, create } from "../../../../memory";
import { MAX_GROUPS } from "../constants";
import { prefixOf, tilesAcross } from "../format";
import { ALPHA, addHistograms, BIT, BLUE, DISTANCE, estimateBits, GREEN, log2Of, priceSymbols, RED } from "./histogram";
import { copyDistanceCode, countToken, isCopy, isLiteral, Tokens } from "./tokens";

/** About what it costs in the entropy image for a tile to differ from the one on its left, or the one above. */
const CHANGE_PRICE: u32 = 3 * BIT;
/** Groups start as bands of price a token, this many for each doubling. */
const SEEDS_AN_OCTAVE: f32 = 8;

@unmanaged
export class Groups {
  tokens: Tokens;
  count: u32;
  histograms: usize;
  /** The entropy image: a pixel for each tile, whose green is its group. */
  tiles: usize;
  prices: usize;
  /** The mean price of a token while there is one group, and then 0. */
  meanPrice: f32;
  /** Scratch: a u32 for each group. */
  sums: usize;
  /** Scratch: an f32 for each pair of groups, with the bits that they take as one. */
  pairBits: usize;

  @inline histogram(group: u32): usize {
    return this.histograms + group * this.tokens.symbols * 4;
  }

  @inline groupOf(tile: u32): u32 {
    return load<u8>(this.tiles + (tile << 2), 1);
  }

  @inline pair(a: u32, b: u32): usize {
    return this.pairBits + (min(a, b) * MAX_GROUPS + max(a, b)) * 4;
  }
}

/** Starts with all tiles in one group. `most` is 1 or `MAX_GROUPS`. */
export function createGroups(state: usize, tiles: usize, most: u32): usize {
  const tokens = changetype<Tokens>(state);
  const groups = create<Groups>();
  groups.tokens = tokens;
  groups.count = 1;
  groups.tiles = tiles;
  groups.histograms = tokens.histogram;
  if (most > 1) {
    groups.histograms = allocate((most + 1) * tokens.symbols * 4);
    memory.copy(groups.histograms, tokens.histogram, tokens.symbols * 4);
    groups.prices = allocate(tokens.symbols * MAX_GROUPS);
    groups.sums = allocate(MAX_GROUPS * 4);
    groups.pairBits = allocate(MAX_GROUPS * MAX_GROUPS * 4);
  }
  return changetype<usize>(groups);
}

/** Prices the groups as they stand, and empties them for `regroupTiles` to fill. From one group, it seeds them all. */
export function startRegrouping(state: usize): void {
  const groups = changetype<Groups>(state);
  const symbols = groups.tokens.symbols;
  const seeding = groups.count == 1;
  for (let group: u32 = 0; group < groups.count; group++) {
    priceSymbols(groups.prices + group, MAX_GROUPS, groups.histogram(group), symbols);
  }
  groups.meanPrice = seeding ? (estimateBits(groups.histograms, symbols) * <f32>BIT) / <f32>groups.tokens.length : 0;
  if (seeding) groups.count = MAX_GROUPS;
  memory.fill(groups.histograms, 0, groups.count * symbols * 4);
}

// @inline
function pricesOf(prices: usize, symbol: u32): v128 {
  return v128.load(prices + symbol * MAX_GROUPS);
}

// @inline
function addToSums(sums: usize, words: v128): void {
  v128.store(sums, i32x4.add(v128.load(sums), i32x4.extend_low_i16x8_u(words)));
  v128.store(sums, i32x4.add(v128.load(sums, 16), i32x4.extend_high_i16x8_u(words)), 16);
}

/** Adds what some tokens, at most 256, would cost in each group to `sums`. */
// @inline
function priceSpan(groups: Groups, token: u32, end: u32): void {
  const prices = groups.prices;
  const greens = groups.tokens.greens;
  const values = groups.tokens.values;
  let low = i16x8.splat(0);
  let high = low;
  for (; token < end; token++) {
    const symbol = <u32>load<u16>(greens + (token << 1));
    const value = load<u32>(values + (token << 2));
    let price = pricesOf(prices, GREEN + symbol);
    if (isLiteral(symbol)) {
      const colors = i8x16.add(pricesOf(prices, RED + ((value >> 16) & 255)), pricesOf(prices, BLUE + (value & 255)));
      price = i8x16.add_sat_u(i8x16.add(price, pricesOf(prices, ALPHA + (value >> 24))), colors);
    } else if (isCopy(symbol)) {
      price = i8x16.add(price, pricesOf(prices, DISTANCE + prefixOf(copyDistanceCode(value))));
    }
    low = i16x8.add(low, i16x8.extend_low_i8x16_u(price));
    high = i16x8.add(high, i16x8.extend_high_i8x16_u(price));
  }
  addToSums(groups.sums, low);
  addToSums(groups.sums + 32, high);
}

// @inline
function seedGroup(groups: Groups, tokenCount: u32): u32 {
  const octaves = log2Of(<f32>(load<u32>(groups.sums) + 1) / (<f32>tokenCount * groups.meanPrice));
  return <u32>min<f32>(max<f32>(octaves * SEEDS_AN_OCTAVE + <f32>MAX_GROUPS * 0.6, 0), <f32>MAX_GROUPS - 1);
}

// @inline
function cheapestGroup(groups: Groups, left: u32, above: u32): u32 {
  let best = left;
  let lowest = u32.MAX_VALUE;
  for (let group: u32 = 0; group < groups.count; group++) {
    const price = load<u32>(groups.sums + group * 4) + (u32(group != left) + u32(group != above)) * CHANGE_PRICE;
    best = select(group, best, price < lowest);
    lowest = min(price, lowest);
  }
  return best;
}

/** Puts each tile of a row of tiles in the group that suits it, and counts its tokens there. */
export function regroupTiles(state: usize, tileRow: u32): void {
  const groups = changetype<Groups>(state);
  const tokens = groups.tokens;
  const across = tokens.across;
  const firstSpan = (tileRow << tokens.tileBits) * across;
  const endSpan = min((tileRow + 1) << tokens.tileBits, tokens.height) * across;
  for (let column: u32 = 0, tile = tileRow * across; column < across; column++, tile++) {
    let tokenCount: u32 = 0;
    memory.fill(groups.sums, 0, MAX_GROUPS * 4);
    for (let span = firstSpan + column; span < endSpan; span += across) {
      const start = tokens.spanStart(span);
      const end = tokens.spanStart(span + 1);
      if (start < end) priceSpan(groups, start, end);
      tokenCount += end - start;
    }
    let group = tile ? groups.groupOf(tile - 1) : 0;
    if (tokenCount && groups.meanPrice) group = seedGroup(groups, tokenCount);
    else if (tokenCount) group = cheapestGroup(groups, group, tileRow ? groups.groupOf(tile - across) : group);
    store<u32>(groups.tiles + (tile << 2), group << 8);

    const histogram = groups.histogram(group);
    const greens = tokens.greens;
    const values = tokens.values;
    for (let span = firstSpan + column; span < endSpan && tokenCount; span += across) {
      for (let token = tokens.spanStart(span), end = tokens.spanStart(span + 1); token < end; token++) {
        countToken(histogram, load<u16>(greens + (token << 1)), load<u32>(values + (token << 2)));
      }
    }
  }
}

/** Notes what `a` takes alone, and together with each group from `first` on. */
function estimatePairs(groups: Groups, a: u32, first: u32): void {
  const symbols = groups.tokens.symbols;
  const both = groups.histogram(MAX_GROUPS);
  for (let b = first; b < groups.count; b++) {
    addHistograms(both, groups.histogram(a), groups.histogram(b), symbols);
    store<f32>(groups.pair(a, b), estimateBits(a == b ? groups.histogram(a) : both, symbols));
  }
}

/** Joins group `b` to the lower `a`, and moves the last group into its place. `sums` maps first numbers to present ones. */
function join(groups: Groups, a: u32, b: u32): void {
  const symbols = groups.tokens.symbols;
  const last = --groups.count;
  addHistograms(groups.histogram(a), groups.histogram(a), groups.histogram(b), symbols);
  memory.copy(groups.histogram(b), groups.histogram(last), symbols * 4);
  for (let other: u32 = 0; other < last; other++) {
    store<f32>(groups.pair(b, other), load<f32>(groups.pair(last, other == b ? last : other)));
  }
  estimatePairs(groups, a, 0);
  for (let at = groups.sums; at < groups.sums + MAX_GROUPS * 4; at += 4) {
    const group = load<u32>(at);
    store<u32>(at, group == b ? a : group == last ? b : group);
  }
}

/** Joins groups for as long as that saves bits, and returns how many are left. */
export function mergeGroups(state: usize): u32 {
  const groups = changetype<Groups>(state);
  const tileCount = groups.tokens.across * tilesAcross(groups.tokens.height, groups.tokens.tileBits);
  for (let group: u32 = 0; group < groups.count; group++) {
    store<u32>(groups.sums + group * 4, group);
    estimatePairs(groups, group, group);
  }
  while (groups.count > 1) {
    // The entropy image takes about a bit a tile for each doubling of the groups, where there are tokens to tell apart.
    let leastLoss = <f32>min(tileCount, groups.tokens.length >> 4) / <f32>groups.count;
    let bestA: u32 = 0;
    let bestB: u32 = 0;
    for (let b: u32 = 1; b < groups.count; b++) {
      for (let a: u32 = 0; a < b; a++) {
        const loss = load<f32>(groups.pair(a, b)) - load<f32>(groups.pair(a, a)) - load<f32>(groups.pair(b, b));
        if (loss >= leastLoss) continue;
        leastLoss = loss;
        bestA = a;
        bestB = b;
      }
    }
    if (bestB == 0) break;
    join(groups, bestA, bestB);
  }
  for (let tile: u32 = 0; tile < tileCount; tile++) {
    store<u8>(groups.tiles + (tile << 2), load<u32>(groups.sums + groups.groupOf(tile) * 4), 1);
  }
  return groups.count;
}
