// Reads a lossless stream (RFC 9649, 3.8): transforms, each perhaps with a small image of its own, then the pixels.
import {
  COLOR_TRANSFORM,
  MAX_CACHE_BITS,
  MAX_COPY,
  MIN_TILE_BITS,
  PALETTE_TRANSFORM,
  SUBTRACT_GREEN_TRANSFORM,
  WINDOW,
} from "../../../../assembly/codecs/webp/lossless/constants.ts";
import { STRIP_ROWS } from "../../../image/picture.ts";
import type { Size } from "../../../image/shape.ts";
import { reportDamage, type Workspace } from "../../../image/workspace.ts";
import { packed, packingFor, tilesOf, UNTILED } from "./geometry.ts";

/** The kernels look for the input's end once a row and once a code, which take at most this many bytes. */
const overrun = (width: number) => Math.max(width * 8, 8192);
/** Building a group's tables takes about as long as this many pixels. */
const GROUP_WORK = 4096;

/** Undoes a transform on some rows, and returns where it put them. */
type Undo = (from: number, top: number, rows: number) => number;

class Damage extends Error {}

export class LosslessReader {
  readonly #workspace: Workspace;
  readonly #size: Size;
  readonly #bits: number;
  readonly #window: number;
  readonly #capacity: number;
  readonly #undos: Undo[] = [];
  #image = 0;
  #damaged = false;

  /** `stream` starts after the header that gives the size. */
  constructor(workspace: Workspace, stream: Uint8Array, size: Size) {
    const { arena, kernels } = workspace;
    const { width, height } = size;
    const input = arena.allocate(stream.length + overrun(width));
    arena.bytes(input, stream.length).set(stream);
    this.#workspace = workspace;
    this.#size = size;
    this.#bits = kernels.createLosslessBits(input, stream.length);
    this.#capacity = Math.min(width * height, 2 * WINDOW + MAX_COPY + width * STRIP_ROWS);
    this.#window = arena.allocate(this.#capacity * 4);
  }

  /** Decodes the next strip as BGRA, with no gap between rows. Of a damaged file, it may give fewer rows or none. */
  async read(top: number, rows: number): Promise<{ pointer: number; rows: number }> {
    const { kernels } = this.#workspace;
    if (top === 0) await this.#start();
    const whole = this.#damaged ? 0 : kernels.readCodedRows(this.#image, top + rows) - top;
    if (whole < rows) {
      this.#damaged = true;
      reportDamage(this.#workspace, "corrupt", "This WebP's lossless data is damaged.");
    }
    if (whole === 0) return { pointer: 0, rows: 0 };
    const coded = kernels.codedRowAt(this.#image, top);
    return { pointer: this.#undos.reduceRight((from, undo) => undo(from, top, whole), coded), rows: whole };
  }

  #read(bits: number): number {
    return this.#workspace.kernels.readLosslessBits(this.#bits, bits);
  }

  async #start(): Promise<void> {
    try {
      let size = this.#size;
      for (const seen = new Set<number>(); this.#read(1);) {
        const type = this.#read(2);
        if (seen.has(type)) throw new Damage();
        seen.add(type);
        size = await this.#readTransform(type, size);
      }
      this.#image = await this.#readCodes(size, this.#window, this.#capacity, true);
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      this.#damaged = true;
    }
  }

  /** Returns the size of the image that the transform leaves. */
  async #readTransform(type: number, size: Size): Promise<Size> {
    const { arena, kernels } = this.#workspace;
    const { width, height } = size;
    // With a row before it, for the predictors.
    const to = arena.allocate(width * 4 * (1 + Math.min(height, STRIP_ROWS))) + width * 4;
    const add = (undo: (...args: Parameters<Undo>) => void) =>
      this.#undos.push((...args) => {
        undo(...args);
        return to;
      });

    if (type === SUBTRACT_GREEN_TRANSFORM) {
      add((from, _, rows) => kernels.addGreen(to, from, width * rows));
    } else if (type === PALETTE_TRANSFORM) {
      const colors = this.#read(8) + 1;
      const palette = arena.allocate(256 * 4);
      kernels.sumPalette(palette, await this.#readSmallImage({ width: colors, height: 1 }), colors);
      add((from, _, rows) => kernels.undoPalette(to, from, width, rows, palette, packingFor(colors)));
      return packed(size, packingFor(colors));
    } else {
      const tileBits = this.#read(3) + MIN_TILE_BITS;
      const tiles = await this.#readSmallImage(tilesOf(size, tileBits));
      const undo = type === COLOR_TRANSFORM ? kernels.undoColorTransform : kernels.undoPredictors;
      add((from, top, rows) => undo(to, from, width, top, rows, tiles, tileBits));
    }
    return size;
  }

  async #readSmallImage(size: Size): Promise<number> {
    const { arena, kernels } = this.#workspace;
    const { width, height } = size;
    const pixels = arena.allocate(width * height * 4);
    const image = await this.#readCodes(size, pixels, width * height, false);
    for (let top = 0; top < height; top += STRIP_ROWS) {
      const bottom = Math.min(top + STRIP_ROWS, height);
      if (kernels.readCodedRows(image, bottom) < bottom) throw new Damage();
      await this.#workspace.worked(width * STRIP_ROWS);
    }
    return pixels;
  }

  /** Reads all that comes before an image's pixels. Only the main image may have several groups of codes. */
  async #readCodes(size: Size, buffer: number, capacity: number, isMain: boolean): Promise<number> {
    const { arena, kernels } = this.#workspace;
    const hasCache = this.#read(1);
    const cacheBits = hasCache && this.#read(4);
    if (hasCache && (cacheBits < 1 || cacheBits > MAX_CACHE_BITS)) throw new Damage();
    const image = kernels.createCodedImage(this.#bits, size.width, size.height, buffer, capacity, cacheBits);

    const tileBits = isMain && this.#read(1) ? this.#read(3) + MIN_TILE_BITS : UNTILED;
    const grid = tilesOf(size, tileBits);
    const tiles = tileBits === UNTILED ? arena.allocate(4) : await this.#readSmallImage(grid);
    const groups = kernels.countLosslessGroups(tiles, grid.width * grid.height);
    kernels.allocateLosslessGroups(image, groups, tiles, grid.width * grid.height, tileBits);
    for (let group = 0; group < groups; group++) {
      if (!kernels.readLosslessGroup(image, group)) throw new Damage();
      await this.#workspace.worked(GROUP_WORK);
    }
    return image;
  }
}
