// Splits rows of pixels into literals and matches. Pictures repeat by whole pixels, so it looks only where a pixel
// starts, and then stretches the match backwards. It takes a match only if that is cheaper than its literals.
import { create } from "../memory";
import { LONGEST_MATCH, SHORTEST_MATCH, WINDOW } from "./alphabets";
import { Block } from "./block";
import { distanceOf, lengthOf, Places, worthOf } from "./places";
import { Prices } from "./prices";

/** The most pixels skipped where nothing matches. */
const LONGEST_SKIP: u32 = 8;
/** A deep search enters this many places at each end of a match. */
const ENTERED: u32 = 32;

@unmanaged
export class Matcher {
  prices: Prices;
  private places: Places;
  /** In a deep search, a match shorter than this waits to see whether the next pixel starts a better one. */
  private lazyBelow: u32;
  /** Where nothing matches, the skip grows by a pixel after every 2^patience misses. */
  private patience: u32;
  private misses: u32;

  private step: u32;
  /** 2^16 over `step`, rounded up. */
  private reciprocal: u32;
  private rowBytes: u32;
  /** The next place to search, and where the row after its row starts. */
  private next: u32;
  private nextRow: u32;

  static create(depth: u32, lazyBelow: u32, patience: u32): Matcher {
    const matcher = create<Matcher>();
    matcher.prices = Prices.create();
    matcher.places = Places.create(depth);
    matcher.lazyBelow = lazyBelow;
    matcher.patience = patience;
    return matcher;
  }

  /** Each row is one byte and then pixels of `step` bytes. */
  start(window: usize, step: u32, rowBytes: u32): void {
    this.places.start(window, step, rowBytes);
    this.prices.guess();
    this.step = step;
    this.reciprocal = 65535 / step + 1;
    this.rowBytes = this.nextRow = rowBytes;
    this.next = 1;
    this.misses = 0;
  }

  /** Follows the bytes as they move down to `window`. Places are counted afresh, so that they never overflow. */
  slide(window: usize, shift: usize): void {
    const passed = <u32>(window + shift - this.places.origin) & ~(WINDOW - 1);
    this.places.origin += passed - <u32>shift;
    this.next -= passed;
    this.nextRow -= passed;
  }

  /** Adds the bytes from `from` to the block, as far as `goal` or a match past it, and never past `end`. Returns how far. */
  parse(block: Block, from: usize, goal: usize, end: usize): usize {
    return this.places.isDeep
      ? this.parseAs(block, from, goal, end, true)
      : this.parseAs(block, from, goal, end, false);
  }

  @inline private parseAs(block: Block, pending: usize, goal: usize, end: usize, isDeep: bool): usize {
    const places = this.places;
    const step = this.step;
    let at = places.origin + this.next;
    while (at < goal) {
      for (; <u32>(at - places.origin) >= this.nextRow; this.nextRow += this.rowBytes) at += usize(step > 1);
      for (const stop = min(goal, places.origin + this.nextRow); at < stop;) {
        let match = places.search(at, isDeep);
        let unseen = at + step;
        if (isDeep || lengthOf(match) >= this.prices.shortestMatch) {
          while (isDeep && lengthOf(match) > max(step, 2) && lengthOf(match) < this.lazyBelow && unseen < stop) {
            const later = places.search(unseen, true);
            unseen += step;
            if (worthOf(later) < worthOf(match) + 3 * step) break;
            match = later;
            at += step;
          }

          const distance = distanceOf(match);
          const ahead = min(lengthOf(match), <u32>(end - at));
          const room = min(min(<u32>(at - pending), <u32>(at - places.origin) - distance), LONGEST_MATCH - ahead);
          const behind = min(<u32>clz(load<u64>(at - 8) ^ load<u64>(at - 8 - distance)) >> 3, room);
          const start = at - behind;
          const length = behind + ahead;
          if (ahead >= SHORTEST_MATCH && this.prices.favourMatch(start, length, distance, isDeep)) {
            block.addLiterals(pending, start);
            block.addMatch(length, distance);
            pending = start + length;
            at += (((ahead + step - 1) * this.reciprocal) >> 16) * step;
            this.enterMatched(unseen, at, isDeep);
            at = max(at, unseen);
            this.misses = 0;
            continue;
          }
        }
        at = unseen + min(this.misses++ >> this.patience, LONGEST_SKIP) * step;
      }
    }
    this.next = <u32>(at - places.origin);
    const done = max(pending, goal);
    block.addLiterals(pending, done);
    return done;
  }

  /** Enters some of the places that a match passed over. Without chains it does no harm to enter the first again. */
  @inline private enterMatched(at: usize, end: usize, isDeep: bool): void {
    const places = this.places;
    const step = this.step;
    if (isDeep) {
      for (const stop = min(end, at + ENTERED * step); at < stop; at += step) places.enter(at, true);
      for (at = max(at, end - ENTERED * step); at < end; at += step) places.enter(at, true);
    } else {
      places.enter(min(at, end - step), false);
      places.enter(end - step, false);
    }
  }
}
