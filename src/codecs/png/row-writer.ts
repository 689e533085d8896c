import { ascii, concat } from "../../image/bytes.ts";
import { type Band, STRIP_ROWS } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import type { Workspace } from "../../image/workspace.ts";
import { bigEndian, crcOf, createCrc } from "./chunks.ts";
import { Deflater } from "./deflater.ts";
import { EFFORTS } from "./efforts.ts";
import { COLOR_TYPES, type Format, INDEXED, pixelBytes, rowBytes } from "./format.ts";

const IDAT = ascii("IDAT");
/** An IDAT chunk ends once it has this much. Readers differ on how long one may be. */
const CHUNK_BYTES = 2 ** 20;

/** Packs, filters and deflates rows into IDAT chunks. */
export class RowWriter {
  readonly deflater: Deflater;
  readonly #workspace: Workspace;
  readonly #width: number;
  readonly #filter: number;
  readonly #table: number;
  readonly #updateCrc: ReturnType<typeof createCrc>;
  #scanline = 0;
  #parts: ArrayLike<number>[] = [];
  #chunk = { parts: [] as Uint8Array[], length: 0, crc: crcOf(IDAT) };

  constructor(workspace: Workspace, { width, height }: Size, mostChannels: number, effort: number) {
    const scanline = 1 + width * mostChannels;
    const strip = Math.min(STRIP_ROWS, height) * scanline;
    this.#workspace = workspace;
    this.#width = width;
    this.#filter = workspace.kernels.createRowFilter(width, EFFORTS[effort].sampling);
    this.#table = workspace.arena.allocate(256);
    this.#updateCrc = createCrc(workspace);
    // With room for several narrow strips, the window seldom slides.
    this.deflater = new Deflater(
      workspace,
      EFFORTS[effort],
      Math.max(strip, Math.min(height * scanline, 2 ** 18), 4096),
    );
  }

  /** A format of one channel takes rows of bytes, and `samples` may give each one's sample. Others take RGBA. */
  start(format: Format, samples?: Uint8Array): void {
    const { arena, kernels } = this.#workspace;
    const { colorType, depth } = format;
    if (samples) arena.bytes(this.#table, 256).set(samples);
    const filters = colorType !== INDEXED && depth === 8;
    kernels.startRowFilter(this.#filter, COLOR_TYPES[colorType].channels, depth, samples ? this.#table : 0, filters);
    this.#scanline = 1 + rowBytes(format, this.#width);
    this.deflater.start((pointer, length) => this.#append(pointer, length), pixelBytes(format), this.#scanline);
  }

  write({ pointer, stride, rows }: Band): Promise<void> {
    const { kernels } = this.#workspace;
    return this.deflater.write(rows * this.#scanline, (to) =>
      kernels.filterRows(this.#filter, to, pointer, stride, rows),
    );
  }

  /** Gives the chunks, in parts. */
  async finish(): Promise<ArrayLike<number>[]> {
    await this.deflater.finish();
    this.#endChunk();
    return this.#parts.splice(0);
  }

  #append(pointer: number, length: number): void {
    if (this.#chunk.length >= CHUNK_BYTES) this.#endChunk();
    const chunk = this.#chunk;
    chunk.parts.push(this.#workspace.arena.takeOut(pointer, length));
    chunk.length += length;
    chunk.crc = this.#updateCrc(chunk.crc, pointer, length);
  }

  #endChunk(): void {
    const { parts, length, crc } = this.#chunk;
    this.#parts.push(concat([bigEndian(length), IDAT]), ...parts, bigEndian(crc));
    this.#chunk = { parts: [], length: 0, crc: crcOf(IDAT) };
  }
}
