// Counts held tokens, fits probabilities to them, and keeps tables of what each costs and how it is written.
import { allocate, create } from "../../../../memory";
import { BANDS, CONTEXTS, EVEN_ODDS, TOKEN_CONTEXTS, TOKEN_NODES } from "../syntax";
import { DEFAULT_TOKEN_PROBABILITIES, KEEP_PROBABILITIES } from "../tables";
import { firstPosition } from "./block";
import { BoolWriter, pathsOf, ROOM, spell } from "./bool-writer";
import { BIT, bitsFor, probabilityFor, rateOf } from "./rates";
import { ALL_SYMBOLS, END, FIRST_FIXED, LAST_PLAIN, RATE_ROW, RATE_SHIFT, SYMBOLS, spellExtraBits } from "./tokens";

const MAX_DECISIONS: u32 = 9;
/** The highest rate that the table holds, which also stands for what cannot be coded. */
const NEVER: u32 = u32.MAX_VALUE >> RATE_SHIFT;

// Section 13.2. The leaves are levels 0 to 4, the six categories, and the end of the block.
const TREE = memory.data<u8>([27, 1, 16, 2, 17, 3, 4, 6, 18, 5, 19, 20, 7, 8, 21, 22, 9, 10, 23, 24, 25, 26]);
const LEAVES: u32 = 12;
const FIRST_CATEGORY: u32 = 5;
const LEAF_OF = memory.data<u8>([0, 1, 2, 3, 4, 5, 5, 6, 6, 6, 6, 7, 8, 9, 10, 11]);
/** For the symbols of categories: their extra bits, and a sign. */
const TRAILING_BITS = memory.data<u8>([4, 5, 6, 11]);

// @inline
function indexOf(token: u32): u32 {
  return (token >> 4) & (ALL_SYMBOLS - 1);
}

/** A block cannot end after a zero, so that decision is left out. Only its first token has context 0 without one. */
function followsZero(context: u32): bool {
  const band = (context / CONTEXTS) % BANDS;
  return context % CONTEXTS == 0 && band > firstPosition(context / (CONTEXTS * BANDS));
}

@unmanaged
export class TokenModel {
  bitCosts: usize;
  paths: usize;
  /** 32 bits for each token. */
  counts: usize;
  probabilities: usize;
  /** The three contexts past the real ones are those after a block's last position. */
  rates: usize;
  /** For each token, up to eight decisions, and how many they are without its sign and with it. */
  decisions: usize;
  lengths: usize;
  /** For each node of one context, its zeroes and ones. */
  tallies: usize;

  static create(bitCosts: usize): TokenModel {
    const model = create<TokenModel>();
    model.bitCosts = bitCosts;
    model.paths = pathsOf(TREE, LEAVES);
    model.counts = allocate(4 * ALL_SYMBOLS);
    model.probabilities = allocate(TOKEN_CONTEXTS * TOKEN_NODES);
    model.rates = allocate((TOKEN_CONTEXTS + CONTEXTS) * RATE_ROW);
    model.decisions = allocate(16 * ALL_SYMBOLS);
    model.lengths = allocate(2 * ALL_SYMBOLS);
    model.tallies = allocate(8 * TOKEN_NODES);
    store<u32>(model.rates + 4 * (FIRST_FIXED + END), NEVER << RATE_SHIFT);
    for (let index = FIRST_FIXED; index < ALL_SYMBOLS; index++) {
      store<u16>(model.decisions + 16 * index, index - FIRST_FIXED);
      store<u16>(model.lengths + 2 * index, 0x0202);
    }
    memory.copy(model.probabilities, DEFAULT_TOKEN_PROBABILITIES, TOKEN_CONTEXTS * TOKEN_NODES);
    for (let context: u32 = 0; context < <u32>TOKEN_CONTEXTS; context++) model.tabulate(context);
    return model;
  }

  count(tokens: usize, end: usize): void {
    for (const counts = this.counts; tokens < end; tokens += 2) {
      const count = counts + 4 * indexOf(load<u16>(tokens));
      store<u32>(count, load<u32>(count) + 1);
    }
  }

  /** Takes the probabilities that suit the tokens so far, wherever they would save more than they cost to send. */
  adapt(): void {
    for (let context: u32 = 0; context < <u32>TOKEN_CONTEXTS; context++) {
      this.tally(context);
      let hasChanged = false;
      for (let node: u32 = 0; node < <u32>TOKEN_NODES; node++) {
        const at = context * TOKEN_NODES + node;
        const probability = this.choose(at, load<f32>(this.tallies + 8 * node), load<f32>(this.tallies + 8 * node, 4));
        if (probability != <u32>load<u8>(this.probabilities + at)) hasChanged = true;
        store<u8>(this.probabilities + at, probability);
      }
      if (hasChanged) this.tabulate(context);
    }
  }

  writeProbabilities(writer: BoolWriter): void {
    for (let at = 0; at < TOKEN_CONTEXTS * TOKEN_NODES; at++) {
      const probability = load<u8>(this.probabilities + at);
      const isNew = probability != load<u8>(DEFAULT_TOKEN_PROBABILITIES + at);
      writer.makeRoom();
      writer.put(load<u8>(KEEP_PROBABILITIES + at), <u32>isNew);
      if (isNew) writer.literal(probability, 8);
    }
  }

  write(writer: BoolWriter, tokens: usize, end: usize): void {
    const decisions = this.decisions;
    const lengths = this.lengths;
    while (tokens < end) {
      writer.makeRoom();
      let to = writer.queueEnd;
      for (const stop = min<usize>(end, tokens + 2 * (ROOM / MAX_DECISIONS)); tokens < stop; tokens += 2) {
        const token = <u32>load<u16>(tokens);
        const length = lengths + 2 * indexOf(token);
        v128.store(to, v128.load(decisions + (token & 0x7fff)));
        store<u16>(to + <u32>load<u8>(length), EVEN_ODDS | ((token >> 15) << 8));
        to += <u32>load<u8>(length, 1);
      }
      writer.queueEnd = to;
    }
  }

  private pathTo(symbol: u32): u32 {
    return load<u16>(this.paths + 2 * <u32>load<u8>(LEAF_OF + symbol));
  }

  private tally(context: u32): void {
    const tallies = this.tallies;
    for (let node: u32 = 0; node < <u32>TOKEN_NODES; node++) store<u64>(tallies + 8 * node, 0);
    for (let symbol: u32 = 0; symbol < SYMBOLS; symbol++) {
      const count = <f32>load<u32>(this.counts + 4 * (context * SYMBOLS + symbol));
      if (!count) continue;
      for (let path = this.pathTo(symbol), node: u32 = 0; path > 1; path >>= 1) {
        const entry = 2 * node + (path & 1);
        store<f32>(tallies + 4 * entry, load<f32>(tallies + 4 * entry) + count);
        node = load<u8>(TREE + entry);
      }
    }
    if (followsZero(context)) store<u64>(tallies, 0);
  }

  private choose(at: u32, zeroes: f32, ones: f32): u32 {
    const usual = <u32>load<u8>(DEFAULT_TOKEN_PROBABILITIES + at);
    if (zeroes + ones == 0) return usual;
    const fitted = probabilityFor(zeroes, ones);
    const costs = this.bitCosts;
    const toSend = bitsFor(costs, load<u8>(KEEP_PROBABILITIES + at), -1, 1) + 8;
    return bitsFor(costs, fitted, zeroes, ones) + toSend < bitsFor(costs, usual, zeroes, ones) ? fitted : usual;
  }

  private tabulate(context: u32): void {
    const probabilities = this.probabilities + context * TOKEN_NODES;
    const cannotEnd = followsZero(context);
    for (let symbol: u32 = 0; symbol < SYMBOLS; symbol++) {
      const index = context * SYMBOLS + symbol;
      const start = this.decisions + 16 * index;
      let end = spell(TREE, probabilities, this.pathTo(symbol), start);
      if (symbol >= FIRST_CATEGORY && symbol <= LAST_PLAIN) end = spellExtraBits(symbol, end);
      if (cannotEnd) {
        v128.store(start, v128.load(start, 2));
        end -= 2;
      }
      const hasSign = symbol > 0 && symbol <= LAST_PLAIN;
      store<u8>(this.lengths + 2 * index, end - start);
      store<u8>(this.lengths + 2 * index, end - start + (hasSign ? 2 : 0), 1);
      const trailing =
        symbol > LAST_PLAIN && symbol < END ? <u32>load<u8>(TRAILING_BITS + symbol - LAST_PLAIN - 1) : <u32>hasSign;
      const rate = symbol == END && cannotEnd ? NEVER : rateOf(this.bitCosts, start, end) + trailing * BIT;
      store<u32>(this.rates + 4 * index, min(rate, NEVER) << RATE_SHIFT);
    }
  }
}
