import { concat } from "../image/bytes.ts";
import { isDeno, isEdge } from "../runtime/environment.ts";
import { openSource, type Reader, type Source } from "../scheduler/source.ts";

const BLOCK_BYTES = 2 ** 18;
/** A length that is only announced is not believed past this. */
const MOST_EXPECTED = 2 ** 25;

/**
 * Gives a buffer's memory back now. The garbage collector would let several large files' worth pile
 * up first, which an edge isolate has no room for.
 */
export function free(buffer: ArrayBufferLike): void {
  if (buffer.byteLength > 0) (buffer as ArrayBuffer).transfer(0);
}

/**
 * Reads a message's body in chunks that each last until the next. Asked in the usual way, workerd and Deno make a new
 * buffer for every few kB, which is slower than filling one of ours, and leaves as much garbage as the file is long.
 */
export function openBody(source: Source<unknown>): Reader<unknown> {
  if (!isEdge && !isDeno) return openSource(source);
  let reader: ReadableStreamBYOBReader;
  try {
    reader = (source as ReadableStream).getReader({ mode: "byob" });
  } catch {
    return openSource(source);
  }
  let buffer = new ArrayBuffer(BLOCK_BYTES);
  return {
    async next() {
      const step = await reader.read(new Uint8Array(buffer));
      if (!step.done) buffer = step.value.buffer;
      return step;
    },
    close: () => reader.cancel(),
  };
}

/** Gathers a stream's bytes. It copies each chunk, so that the chunks die young and are quickly collected. */
export class Collector {
  readonly #blocks: Uint8Array[] = [];
  #last: Uint8Array;
  #filled = 0;

  /** A stream that is as long as `expected` is never moved. */
  constructor(expected = BLOCK_BYTES) {
    this.#last = new Uint8Array(Math.min(expected, MOST_EXPECTED));
  }

  add(chunk: Uint8Array): void {
    const fitting = chunk.subarray(0, this.#last.length - this.#filled);
    this.#last.set(fitting, this.#filled);
    this.#filled += fitting.length;
    const rest = chunk.subarray(fitting.length);
    if (rest.length === 0) return;
    this.#blocks.push(this.#last);
    this.#last = new Uint8Array(Math.max(rest.length, BLOCK_BYTES));
    this.#filled = 0;
    this.add(rest);
  }

  finish(): Uint8Array {
    if (this.#blocks.length === 0 && this.#filled === this.#last.length) return this.#last;
    const whole = concat([...this.#blocks, this.#last.subarray(0, this.#filled)]);
    this.discard();
    return whole;
  }

  discard(): void {
    for (const block of [...this.#blocks, this.#last]) free(block.buffer);
  }
}
