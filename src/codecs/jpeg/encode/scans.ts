// Scans, held as tokens until the picture ends, and then written with the best Huffman tables for each.
import type { Picture } from "../../../image/picture.ts";
import type { Workspace } from "../../../image/workspace.ts";
import { roundUp } from "../../../wasm/arena.ts";
import { MARKER, segment } from "../segments.ts";
import { type Parts, scanHeader } from "./headers.ts";
import type { Script, Selection } from "./scripts.ts";

/** A chunk of tokens is sized to the picture, within these bounds. The least also leaves room for any Huffman tables. */
const CHUNK_BYTES = { least: 2048, most: 32768 };
const PIXELS_A_CHUNK_BYTE = 4;
/** A token of two bytes comes to at most 23 bits. */
const MOST_GROWTH = 1.5;

export interface Scan extends Selection {
  readonly tokens: number;
}

export class Scans {
  readonly #workspace: Workspace;
  readonly #components: readonly number[];
  readonly #doubled: boolean;
  readonly #chunkBytes: number;
  readonly #tables: number;
  readonly #writer: number;
  readonly #output: number;
  readonly #extenders: (() => void)[] = [];
  readonly #script: Script<Scan>;

  /** Starts every scan that the script may use. */
  constructor({ workspace, shape }: Picture, components: readonly number[], script: Script<Selection>) {
    const { kernels, arena } = workspace;
    const fitting = roundUp((shape.width * shape.height) / PIXELS_A_CHUNK_BYTE, CHUNK_BYTES.least);
    this.#workspace = workspace;
    this.#components = components;
    this.#doubled = shape.layout === "ycc420";
    this.#chunkBytes = Math.min(fitting, CHUNK_BYTES.most);
    this.#tables = kernels.createJpegHuffmanTables();
    this.#writer = kernels.createJpegBitWriter(this.#tables, this.#chunkBytes * MOST_GROWTH);
    // Stuffing may double the bytes.
    this.#output = arena.allocate(2 * this.#chunkBytes * MOST_GROWTH);
    this.#script = this.#start(script);
  }

  /** Adds the strip that the components hold. Pushing it has counted the work of one scan. */
  async extend(pixels: number): Promise<void> {
    for (const extend of this.#extenders) {
      if (extend !== this.#extenders[0]) await this.#workspace.worked(pixels);
      extend();
    }
  }

  /** The scans that make the smallest file, with those that show the most first. */
  async choose(): Promise<Scan[]> {
    const scans = await this.#smallest(this.#script);
    return scans.sort((a, b) => Number(a.refines) - Number(b.refines) || a.first - b.first || b.shift - a.shift);
  }

  /** Adds a finished scan's tables, header and data to `parts`. */
  async write(scan: Scan, parts: Parts): Promise<void> {
    const { kernels } = this.#workspace;
    parts.push(...(await this.#prepare(scan)));
    await this.#eachChunk(scan, (chunk) => {
      parts.push(this.#outputUpTo(kernels.writeJpegChunk(this.#writer, chunk, this.#output)));
    });
  }

  #start(script: Script<Selection>): Script<Scan> {
    if ("all" in script) return { all: script.all.map((part) => this.#start(part)) };
    if ("any" in script) return { any: script.any.map((way) => this.#start(way)) };
    const { kernels } = this.#workspace;
    const { components, first, last, shift, refines } = script.scan;
    const component = this.#components[components[0]];
    const tokens = kernels.createJpegTokens(this.#chunkBytes);
    if (first === 0) {
      this.#extenders.push(() => kernels.extendJpegInterleavedScan(tokens, component, this.#doubled, last > 0));
    } else {
      const band = kernels.createJpegBandScan(tokens, component, first, last, shift, refines);
      this.#extenders.push(() => kernels.extendJpegBandScan(band));
    }
    return { scan: { ...script.scan, tokens } };
  }

  async #smallest(script: Script<Scan>): Promise<Scan[]> {
    if ("scan" in script) return [script.scan];
    const results: Scan[][] = [];
    for (const part of "all" in script ? script.all : script.any) results.push(await this.#smallest(part));
    if ("all" in script || results.length === 1) return results.flat();
    const sizes: number[] = [];
    for (const scans of results) sizes.push(await this.#measure(scans));
    return results[sizes.indexOf(Math.min(...sizes))];
  }

  /** The bytes that finished scans would take, but for stuffing. */
  async #measure(scans: Scan[]): Promise<number> {
    let bytes = 0;
    for (const scan of scans) {
      for (const part of await this.#prepare(scan)) bytes += part.length;
      bytes += Math.ceil(this.#workspace.kernels.jpegScanBits(this.#tables) / 8);
    }
    return bytes;
  }

  /** Builds the scan's tables, and gives the segments that go before its data. */
  async #prepare(scan: Scan): Promise<Parts> {
    const { kernels } = this.#workspace;
    await this.#eachChunk(scan, (chunk) => kernels.countJpegChunk(this.#tables, chunk));
    const tables = this.#outputUpTo(kernels.buildJpegHuffmanTables(this.#tables, this.#output));
    return [...segment(MARKER.DHT, tables), ...scanHeader(scan)];
  }

  async #eachChunk({ tokens }: Scan, visit: (chunk: number) => void): Promise<void> {
    const { kernels } = this.#workspace;
    for (let chunk = kernels.nextJpegChunk(tokens, 0); chunk !== 0; chunk = kernels.nextJpegChunk(tokens, chunk)) {
      visit(chunk);
      await this.#workspace.worked(this.#chunkBytes / 2);
    }
  }

  #outputUpTo(end: number): Uint8Array {
    return this.#workspace.arena.takeOut(this.#output, end - this.#output);
  }
}
