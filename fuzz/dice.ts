/** Seeded choices. The same seed and index always give the same ones. */
export class Dice {
  #state: number;

  constructor(seed: number, index = 0) {
    this.#state = seed;
    this.#state = this.#next() ^ index;
    this.#state = this.#next();
  }

  #next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return (mixed ^ (mixed >>> 15)) >>> 0;
  }

  /** From 0 up to 1. */
  fraction(): number {
    return this.#next() / 2 ** 32;
  }

  below(limit: number): number {
    return Math.floor(this.fraction() * limit);
  }

  /** Like `below`, but with each power of two as likely as the next. */
  small(limit: number): number {
    return Math.floor((limit + 1) ** this.fraction()) - 1;
  }

  chance(odds: number): boolean {
    return this.fraction() < odds;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** Calls one of the functions. */
  oneOf<T>(...choices: (() => T)[]): T {
    return this.pick(choices)();
  }

  times<T>(count: number, make: (index: number) => T): T[] {
    return Array.from({ length: count }, (_, index) => make(index));
  }

  /** Random bytes, each under `limit`. */
  noise(length: number, limit = 256): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    for (let i = 0; i < length; i++) bytes[i] = this.#next() % limit;
    return bytes;
  }
}
