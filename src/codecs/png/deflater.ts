import { concat } from "../../image/bytes.ts";
import type { Workspace } from "../../image/workspace.ts";
import type { Effort } from "./efforts.ts";

/** About how many comparisons a kernel call may make at worst, and how many count as a pixel's work. */
const CALL_STEPS = 2 ** 20;
const STEPS_PER_PIXEL = 16;

/** Takes a part of the stream, which lasts until it returns. */
type Drain = (pointer: number, length: number) => void;

/** Makes zlib streams, one after another. */
export class Deflater {
  readonly #workspace: Workspace;
  readonly #state: number;
  readonly #mostBytes: number;
  readonly #effort: Effort;
  #output = 0;
  #drain: Drain = () => {};

  /** `mostBytes` is the most that will be written at once. */
  constructor(workspace: Workspace, effort: Effort, mostBytes: number) {
    const { depth, lazyBelow, patience } = effort;
    this.#workspace = workspace;
    this.#mostBytes = mostBytes;
    this.#effort = effort;
    this.#state = workspace.kernels.createDeflater(Math.min(mostBytes, 2 ** 31), depth, lazyBelow, patience);
  }

  /** For rows, `scanline` counts the filter's byte too. */
  start(drain: Drain, pixelBytes = 1, scanline = 2 ** 30): void {
    // A deep search looks at every byte, and a quick one only where a pixel starts.
    const step = this.#effort.depth ? 1 : pixelBytes;
    this.#output = this.#workspace.kernels.startDeflater(this.#state, step, scanline);
    this.#drain = drain;
  }

  /** `fill` puts the bytes in the place that it is given. */
  write(bytes: number, fill: (pointer: number) => void): Promise<void> {
    fill(this.#workspace.kernels.deflaterInlet(this.#state, bytes));
    return this.#catchUp(bytes, false);
  }

  async finish(): Promise<void> {
    await this.#catchUp(0, true);
    this.#drain(this.#output, this.#workspace.kernels.finishDeflater(this.#state));
  }

  /** A whole stream at once. */
  async compress(bytes: Uint8Array): Promise<Uint8Array> {
    const { arena } = this.#workspace;
    const parts: Uint8Array[] = [];
    this.start((pointer, length) => parts.push(arena.bytes(pointer, length).slice()));
    for (let start = 0; start < bytes.length; start += this.#mostBytes) {
      const piece = bytes.subarray(start, start + this.#mostBytes);
      await this.write(piece.length, (pointer) => arena.bytes(pointer, piece.length).set(piece));
    }
    await this.finish();
    return concat(parts);
  }

  async #catchUp(waiting: number, isOver: boolean): Promise<void> {
    const stepsPerByte = this.#effort.depth + 4;
    const bytes = Math.ceil(CALL_STEPS / stepsPerByte);
    for (;;) {
      const length = this.#workspace.kernels.deflate(this.#state, bytes, isOver);
      if (length < 0) return;
      if (length > 0) this.#drain(this.#output, length);
      await this.#workspace.worked((Math.min(bytes, waiting) * stepsPerByte) / STEPS_PER_PIXEL);
    }
  }
}
