import { PixmillError } from "../errors/pixmill-error.ts";

const PAGE = 65536;
const ALIGNMENT = 64;
/** Each growth detaches every view and costs a system call, so memory grows in steps. Untouched pages are free. */
const GROWTH_STEP = 64 * PAGE;
/** Pointers cross into JavaScript as signed 32-bit numbers. */
const ADDRESSABLE = 2 ** 31 - 2 * GROWTH_STEP;

/** Vector loads and stores may reach this far past either end of an allocation. */
export const SLACK = 64;

export const roundUp = (value: number, multiple: number): number => Math.ceil(value / multiple) * multiple;

const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

interface ArrayType<T> {
  new (buffer: ArrayBuffer, pointer: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

/**
 * The one byte budget that a job's allocations draw on. Memory is handed out in order and given back all at once.
 * Whatever lies past the last allocation is zero, so no job can read what another left.
 */
export class Arena {
  readonly #memory: WebAssembly.Memory;
  readonly #start: number;
  /** What lay before the first allocation at the outset: the kernels' tables and scratch, and slack. */
  readonly #statics: Uint8Array;
  #limit = ADDRESSABLE;
  #charged = 0;
  #end: number;
  #buffer: ArrayBuffer;

  constructor(memory: WebAssembly.Memory, start: number) {
    this.#memory = memory;
    this.#buffer = memory.buffer;
    this.#start = this.#end = roundUp(start + SLACK, ALIGNMENT);
    this.#statics = new Uint8Array(this.#buffer).slice(0, this.#start);
  }

  get used(): number {
    return this.#end - this.#start;
  }

  /** All that the job holds. */
  get cost(): number {
    return this.used + this.#charged;
  }

  /** How large the memory has grown. It never shrinks. */
  get capacity(): number {
    return this.#buffer.byteLength;
  }

  /** A pointer to `bytes` zeroes. Views made earlier may be detached afterwards. */
  allocate(bytes: number): number {
    const pointer = this.#end;
    const end = pointer + roundUp(bytes + SLACK, ALIGNMENT);
    this.#afford(end - pointer);
    if (end > this.capacity) this.#grow(end);
    this.#end = end;
    return pointer;
  }

  /** Counts bytes that the job holds outside this memory against its limit. */
  charge(bytes: number): void {
    this.#afford(bytes);
    this.#charged += bytes;
  }

  /** Starts a job, in an arena that has been released. */
  open(limit: number): void {
    this.#limit = Math.min(limit, ADDRESSABLE);
    this.#charged = 0;
    new Uint8Array(this.#buffer).set(this.#statics);
  }

  /** A pointer to a copy of a typed array. */
  copyOf({ buffer, byteOffset, byteLength }: ArrayBufferView): number {
    const pointer = this.allocate(byteLength);
    this.bytes(pointer, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength));
    return pointer;
  }

  /** A copy of part of a file that is being written. It counts twice, since the parts are joined in another copy. */
  takeOut(pointer: number, length: number): Uint8Array<ArrayBuffer> {
    this.charge(2 * length);
    return this.bytes(pointer, length).slice();
  }

  /** A view that lasts until the next allocation, or `await`. */
  bytes(pointer: number, length: number): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.#buffer, pointer, length);
  }

  /** Like `bytes`, for any kind of typed array. */
  view<T>(Type: ArrayType<T>, pointer: number, length: number): T {
    return new Type(this.#buffer, pointer, length);
  }

  /** Wipes and frees all that was allocated since `used` had this value. */
  release(used = 0): void {
    const end = this.#start + used;
    new Uint8Array(this.#buffer).fill(0, end, this.#end);
    this.#end = end;
  }

  /** Runs some work, and then frees all that it allocated or was charged. */
  async borrow<T>(work: () => Promise<T>): Promise<T> {
    const [used, charged] = [this.used, this.#charged];
    const result = await work();
    this.release(used);
    this.#charged = charged;
    return result;
  }

  #afford(bytes: number): void {
    if (this.cost + bytes <= this.#limit) return;
    const need = `This job needs at least ${megabytes(this.cost + bytes)} of memory`;
    const way = "Ask for a smaller output, or raise limits.memory.";
    throw new PixmillError("too-large", `${need}, and the limit is ${megabytes(this.#limit)}. ${way}`);
  }

  #grow(end: number): void {
    try {
      this.#memory.grow(roundUp(end - this.capacity, GROWTH_STEP) / PAGE);
    } catch (cause) {
      const message = `This device cannot spare the ${megabytes(end)} of memory that the job needs.`;
      throw new PixmillError("too-large", `${message} Ask for a smaller output.`, { cause });
    }
    this.#buffer = this.#memory.buffer;
  }
}
