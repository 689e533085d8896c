// The bits of a lossless stream on their way out, and the entropy-coded images among them (RFC 9649, 3.8).
import { MAX_GROUPS, MIN_TILE_BITS, WINDOW } from "../../../../assembly/codecs/webp/lossless/constants.ts";
import { concat } from "../../../image/bytes.ts";
import type { Size } from "../../../image/shape.ts";
import type { Workspace } from "../../../image/workspace.ts";
import { tilesOf, UNTILED } from "./geometry.ts";

/** Pixels for one call of a kernel. */
const BATCH = 2 ** 15;
/** The parser's prices are refreshed between calls, so its first are short. */
const FIRST_BATCH = 2 ** 9;
const MOST_BYTES_A_PIXEL = 7;
const MOST_BYTES_A_GROUP = 2 ** 13;
const SMALL_IMAGE: Coding = { cacheBits: 0, depth: 4, breadth: 4, groupRounds: 0, groupBits: UNTILED };

/** ARGB pixels in the arena, with no gap between rows. */
export interface Image extends Size {
  readonly pixels: number;
}

export interface Coding {
  readonly cacheBits: number;
  /** How many earlier places are tried for each copy. */
  readonly depth: number;
  /** How many of the pixels around are tried, from the nearest. */
  readonly breadth: number;
  /** How many times tiles are shared out among groups of codes. With none, there is one group. */
  readonly groupRounds: number;
  readonly groupBits: number;
}

/** What coding an image holds, beside its pixels. */
export interface Room {
  readonly greens: number;
  readonly values: number;
  readonly chain: number;
}

export function allocateRoom({ arena }: Workspace, { width, height }: Size): Room {
  const count = width * height;
  return {
    greens: arena.allocate(count * 2),
    values: arena.allocate(count * 4),
    chain: arena.allocate(Math.min(count, WINDOW) * 4),
  };
}

/** Calls `work` for each run of `rows` rows, yielding now and then. */
export async function inBands(
  workspace: Workspace,
  { width, height }: Size,
  work: (top: number, bottom: number) => void,
  rows = Math.ceil(BATCH / width),
): Promise<void> {
  for (let top = 0; top < height; top += rows) {
    const bottom = Math.min(top + rows, height);
    work(top, bottom);
    await workspace.worked(width * (bottom - top));
  }
}

export class Stream {
  readonly workspace: Workspace;
  readonly #output: number;
  readonly #writer: number;
  readonly #parts: Uint8Array[] = [];

  constructor(workspace: Workspace, { width, height }: Size) {
    const batch = Math.min(width * height, BATCH + width);
    this.workspace = workspace;
    this.#output = workspace.arena.allocate(batch * MOST_BYTES_A_PIXEL + MOST_BYTES_A_GROUP);
    this.#writer = workspace.kernels.createLosslessWriter(this.#output);
  }

  write(value: number, bits: number): void {
    this.workspace.kernels.writeLosslessBits(this.#writer, value, bits);
  }

  /** An image with a pixel for each tile of another. */
  writeTiles(tiles: Image, tileBits: number): Promise<void> {
    this.write(tileBits - MIN_TILE_BITS, 3);
    return this.writeSmallImage(tiles);
  }

  writeSmallImage(image: Image): Promise<void> {
    const { arena, kernels } = this.workspace;
    return arena.borrow(async () => {
      const tokens = await this.#parse(image, allocateRoom(this.workspace, image), SMALL_IMAGE);
      await this.#writeTokens(image, kernels.createGroups(tokens, arena.allocate(4), 1), 1);
    });
  }

  async writeMainImage(image: Image, room: Room, coding: Coding): Promise<void> {
    const { arena, kernels } = this.workspace;
    const { groupRounds, groupBits } = coding;
    const tokens = await this.#parse(image, room, coding);
    const grid = tilesOf(image, groupBits);
    const tiles = { ...grid, pixels: arena.allocate(grid.width * grid.height * 4) };
    const groups = kernels.createGroups(tokens, tiles.pixels, groupRounds ? MAX_GROUPS : 1);
    let count = 1;
    for (let round = 0; round < groupRounds && (round === 0 || count > 1); round++) {
      kernels.startRegrouping(groups);
      await inBands(this.workspace, image, (top) => kernels.regroupTiles(groups, top >> groupBits), 1 << groupBits);
      count = kernels.mergeGroups(groups);
    }
    this.write(count > 1 ? 1 : 0, 1);
    if (count > 1) await this.writeTiles(tiles, groupBits);
    await this.#writeTokens(image, groups, count);
  }

  finish(): Uint8Array {
    this.write(0, 7);
    this.#drain();
    return concat(this.#parts);
  }

  /** Makes the image's tokens, and writes the size of the colour cache that they use. */
  async #parse(
    { width, height, pixels }: Image,
    room: Room,
    { cacheBits, depth, breadth, groupBits }: Coding,
  ): Promise<number> {
    const { kernels } = this.workspace;
    const tokens = kernels.createTokens(width, height, room.greens, room.values, cacheBits, groupBits);
    const parser = kernels.createParser(tokens, pixels, room.chain, depth, breadth);
    for (let end = 0; end < width * height;) {
      const batch = Math.min(FIRST_BATCH + (end >> 1), BATCH, width * height - end);
      end += batch;
      kernels.parsePixels(parser, end);
      await this.workspace.worked(batch * depth);
    }
    this.write(cacheBits ? 1 : 0, 1);
    if (cacheBits) this.write(cacheBits, 4);
    return tokens;
  }

  #writeTokens(size: Size, groups: number, count: number): Promise<void> {
    const { kernels } = this.workspace;
    for (let group = 0; group < count; group++) {
      kernels.writeGroupCodes(this.#writer, groups, group);
      this.#drain();
    }
    return inBands(this.workspace, size, (top, bottom) => {
      kernels.writeTokens(this.#writer, groups, top, bottom);
      this.#drain();
    });
  }

  #drain(): void {
    const { arena, kernels } = this.workspace;
    this.#parts.push(arena.takeOut(this.#output, kernels.drainLosslessWriter(this.#writer)));
  }
}
