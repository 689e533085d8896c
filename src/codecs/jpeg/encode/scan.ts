// A scan, held as tokens until the picture ends, and then written with the best Huffman tables for it.
import type { Workspace } from "../../../image/workspace.ts";
import { huffmanSegment, type Selection, scanHeader } from "./headers.ts";

/** Two DC tables and two AC tables, each with a name, 16 counts and its symbols. */
const MOST_TABLE_BYTES = 4 * (17 + 256);
/** A token of two bytes is at most 23 bits. */
const MOST_BYTES_A_TOKEN_BYTE = 1.5;

export interface Scan {
  readonly selection: Selection;
  readonly tokens: number;
  /** Adds the strip that the components hold. */
  extend(): void;
}

export class ScanCoder {
  readonly #workspace: Workspace;
  readonly #components: readonly number[];
  readonly #chunkBytes: number;
  readonly #tables: number;
  readonly #writer: number;
  readonly #output: number;

  constructor(workspace: Workspace, components: readonly number[], chunkBytes: number) {
    const { kernels, arena } = workspace;
    const mostBytes = chunkBytes * MOST_BYTES_A_TOKEN_BYTE;
    this.#workspace = workspace;
    this.#components = components;
    this.#chunkBytes = chunkBytes;
    this.#tables = kernels.createJpegHuffmanTables();
    this.#writer = kernels.createJpegBitWriter(this.#tables, mostBytes);
    // Stuffing may double the bytes.
    this.#output = arena.allocate(Math.max(2 * mostBytes, MOST_TABLE_BYTES));
  }

  start(selection: Selection): Scan {
    const { kernels } = this.#workspace;
    const { components, first, last, shift, refines } = selection;
    const component = this.#components[components[0]];
    const tokens = kernels.createJpegTokens(this.#chunkBytes);
    if (first === 0) {
      const scan = kernels.createJpegInterleavedScan(tokens, component, last > 0);
      return { selection, tokens, extend: () => kernels.extendJpegInterleavedScan(scan) };
    }
    const scan = kernels.createJpegBandScan(tokens, component, first, last, shift, refines);
    return { selection, tokens, extend: () => kernels.extendJpegBandScan(scan) };
  }

  /** The bytes that a finished scan would take, but for stuffing. */
  async measure(scan: Scan): Promise<number> {
    const headers = await this.#prepare(scan);
    const bits = this.#workspace.kernels.jpegScanBits(this.#tables);
    return headers.reduce((bytes, part) => bytes + part.length, bits / 8);
  }

  /** Adds a finished scan's tables, header and data to `parts`. */
  async write(scan: Scan, parts: ArrayLike<number>[]): Promise<void> {
    const { kernels } = this.#workspace;
    parts.push(...(await this.#prepare(scan)));
    await this.#eachChunk(scan, (chunk) => {
      parts.push(this.#outputUpTo(kernels.writeJpegChunk(this.#writer, chunk, this.#output)));
    });
  }

  /** Builds the scan's tables, and gives the segments that go before its data. */
  async #prepare(scan: Scan): Promise<ArrayLike<number>[]> {
    const { kernels } = this.#workspace;
    await this.#eachChunk(scan, (chunk) => kernels.countJpegChunk(this.#tables, chunk));
    const tables = this.#outputUpTo(kernels.buildJpegHuffmanTables(this.#tables, this.#output));
    return [...huffmanSegment(tables), scanHeader(scan.selection)];
  }

  async #eachChunk({ tokens }: Scan, visit: (chunk: number) => void): Promise<void> {
    const { kernels } = this.#workspace;
    for (let chunk = kernels.nextJpegChunk(tokens, 0); chunk !== 0; chunk = kernels.nextJpegChunk(tokens, chunk)) {
      visit(chunk);
      await this.#workspace.worked(this.#chunkBytes / 2);
    }
  }

  #outputUpTo(end: number): Uint8Array {
    return this.#workspace.arena.bytes(this.#output, end - this.#output).slice();
  }
}
