import {
  INFLATE_CUT_SHORT,
  INFLATE_DAMAGED,
  INFLATE_NEEDS_INPUT,
  INFLATE_READY,
  INFLATE_WRONG_CHECKSUM,
} from "../../../assembly/deflate/inflate-status.ts";
import { reportDamage, type Workspace } from "../../image/workspace.ts";
import { type Chunk, chunksOf, crcOf, createCrc, HEAD, statedCrc, TAIL } from "./chunks.ts";
import { type Damage, type DataChunks, damaged } from "./structure.ts";

const PIECE = 32768;
/** Building a block's tables takes about as long as this many pixels. */
const BLOCK_WORK = 500;

/** Inflates the data of a file's IDAT or fdAT chunks, a piece at a time, and verifies both kinds of checksum. */
export class ImageData {
  readonly #workspace: Workspace;
  readonly #inflater: number;
  readonly #updateCrc: ReturnType<typeof createCrc>;
  #feeding!: Generator<void, void>;
  #failed = false;

  /** `mostBytes` is the most that will be read at once. */
  constructor(workspace: Workspace, mostBytes: number) {
    this.#workspace = workspace;
    this.#inflater = workspace.kernels.createInflater(PIECE, Math.min(mostBytes, 2 ** 31));
    this.#updateCrc = createCrc(workspace);
  }

  start(file: Uint8Array, chunks: DataChunks): void {
    this.#workspace.kernels.startInflater(this.#inflater);
    this.#feeding = this.#feed(file, chunks);
    this.#failed = false;
  }

  /** The next rows, which are fewer only if the data is damaged. They last until the next call. */
  async read(rows: number, rowBytes: number): Promise<{ pointer: number; rows: number }> {
    const { kernels } = this.#workspace;
    if (this.#failed) return { pointer: 0, rows: 0 };
    const status = await this.#inflate(rows * rowBytes);
    if (status !== INFLATE_READY) this.fail(this.#explain(status));
    const whole = Math.min(rows, Math.floor(kernels.inflatedBytes(this.#inflater) / rowBytes));
    return { pointer: kernels.takeInflated(this.#inflater, whole * rowBytes), rows: whole };
  }

  /** Checks what follows the last row. Browsers ignore surplus data, so that is never inflated. */
  async finish(): Promise<void> {
    if (this.#failed) return;
    const status = await this.#inflate(1);
    if (status === INFLATE_WRONG_CHECKSUM) this.fail(this.#explain(status));
    do {
      this.#workspace.kernels.startInflater(this.#inflater);
      await this.#workspace.worked(PIECE / 8);
    } while (!this.#feeding.next().done);
  }

  /** Reports damage, after which there are no more rows. */
  fail({ code, message }: Damage): void {
    this.#failed = true;
    reportDamage(this.#workspace, code, message);
  }

  #explain(status: number): Damage {
    if (status === INFLATE_WRONG_CHECKSUM) return damaged("its pixels fail their checksum");
    if (status === INFLATE_DAMAGED) return damaged("its pixels cannot be decompressed");
    if (status === INFLATE_CUT_SHORT) return { code: "truncated", message: "This PNG's pixels are cut short." };
    return damaged("it has too few pixels for its size");
  }

  async #inflate(bytes: number): Promise<number> {
    const { kernels } = this.#workspace;
    for (;;) {
      const status = kernels.inflate(this.#inflater, bytes);
      if (status !== INFLATE_NEEDS_INPUT) return status;
      await this.#workspace.worked(PIECE / 8 + kernels.takeBlockCount(this.#inflater) * BLOCK_WORK);
      this.#feeding.next();
    }
  }

  /** Gives the inflater one piece at each step. */
  *#feed(file: Uint8Array, { type, start, end }: DataChunks): Generator<void, void> {
    const { arena, kernels } = this.#workspace;
    // An fdAT's data starts with a sequence number.
    const head = type === "fdAT" ? HEAD + 4 : HEAD;
    let inlet = kernels.inflaterInlet(this.#inflater);
    let filled = 0;
    for (const chunk of chunksOf(file, start, end)) {
      if (chunk.type !== type) continue;
      let crc = crcOf(file.subarray(chunk.start + 4, chunk.start + head));
      const stop = Math.min(chunk.end - TAIL, file.length);
      for (let at = chunk.start + head; at < stop;) {
        if (filled === PIECE) {
          yield kernels.feedInflater(this.#inflater, filled, false);
          inlet = kernels.inflaterInlet(this.#inflater);
          filled = 0;
        }
        const length = Math.min(stop - at, PIECE - filled);
        arena.bytes(inlet + filled, length).set(file.subarray(at, at + length));
        crc = this.#updateCrc(crc, inlet + filled, length);
        filled += length;
        at += length;
      }
      this.#verify(file, chunk, crc);
    }
    kernels.feedInflater(this.#inflater, filled, true);
  }

  #verify(file: Uint8Array, chunk: Chunk, crc: number): void {
    if (chunk.end > file.length || crc === statedCrc(file, chunk)) return;
    const { code, message } = damaged(`an ${chunk.type} chunk fails its checksum`);
    reportDamage(this.#workspace, code, message);
  }
}
