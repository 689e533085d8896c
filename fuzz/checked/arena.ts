// Stands in for the arena in the checked build. It puts a red zone between allocations, and keeps the maps.
import { Arena as PlainArena, SLACK } from "../../src/wasm/arena.ts";
import { BOOKS_END, COVERED, REACHED, READABLE, WRITABLE } from "./layout.js";

const RED_ZONE = 448;
/** The compiler leaves this much unused, so that nothing lies at a null pointer. */
const FIRST_CONSTANT = 1024;
/** Kernels may write to their static scratch, which starts as a run of zeroes, but not to their tables. */
const SCRATCH = /\0{128,}/g;

export class Arena extends PlainArena {
  /** The one that was made or opened last. */
  static current: Arena;
  readonly #memory: WebAssembly.Memory;
  readonly #books: number;
  /** Where `used` counts from. */
  readonly #start: number;
  #all: Uint8Array;

  constructor(memory: WebAssembly.Memory, constantsEnd: number) {
    super(memory, constantsEnd);
    this.#memory = memory;
    this.#start = super.allocate(BOOKS_END);
    this.#books = this.used;
    this.#all = new Uint8Array(memory.buffer);
    this.#allow(READABLE, FIRST_CONSTANT, constantsEnd);
    const constants = Buffer.from(memory.buffer, FIRST_CONSTANT, constantsEnd - FIRST_CONSTANT).toString("latin1");
    for (const { index, 0: zeroes } of constants.matchAll(SCRATCH)) {
      this.#allow(WRITABLE, (FIRST_CONSTANT + index) & -8, FIRST_CONSTANT + index + zeroes.length);
    }
    Arena.current = this;
  }

  /** For each of the first `count` accesses in the code, whether it has run. */
  reached(count: number): Uint8Array {
    return this.#all.subarray(REACHED, REACHED + count);
  }

  override open(limit: number): void {
    super.open(Math.min(limit + this.#books, COVERED - READABLE));
    Arena.current = this;
  }

  override allocate(bytes: number): number {
    if (!Number.isInteger(bytes) || bytes < 0) throw new RangeError(`An allocation of ${bytes} bytes.`);
    const pointer = super.allocate(RED_ZONE + SLACK + bytes) + RED_ZONE + SLACK;
    if (this.#all.length === 0) this.#all = new Uint8Array(this.#memory.buffer);
    this.#allow(READABLE, pointer - SLACK, pointer + bytes + SLACK);
    this.#allow(WRITABLE, pointer - SLACK, pointer + bytes + SLACK);
    return pointer;
  }

  override release(used = this.#books): void {
    const [from, to] = [this.#start + used, this.#start + this.used];
    for (const map of [READABLE, WRITABLE]) this.#all.fill(0, map + from / 8, map + to / 8);
    super.release(used);
  }

  override bytes(pointer: number, length: number) {
    this.#check(pointer, length);
    return super.bytes(pointer, length);
  }

  override view(Type, pointer: number, length: number) {
    this.#check(pointer, length * Type.BYTES_PER_ELEMENT);
    return super.view(Type, pointer, length);
  }

  /** `from` is a multiple of 8. */
  #allow(map: number, from: number, to: number): void {
    this.#all.fill(255, map + from / 8, map + (to >> 3));
    this.#all[map + (to >> 3)] |= (1 << (to & 7)) - 1;
  }

  #check(pointer: number, length: number): void {
    for (let offset = 0; offset < length + RED_ZONE - 1 && length !== 0; offset += RED_ZONE) {
      const at = pointer + Math.min(offset, length - 1);
      if ((this.#all[READABLE + (at >> 3)] >> (at & 7)) & 1) continue;
      throw new RangeError(`A view of ${length} bytes leaves its allocation.`);
    }
  }
}
