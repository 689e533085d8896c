import { enforce } from "../../image/limits.ts";
import { type Band, Picture, STRIP_ROWS } from "../../image/picture.ts";
import { reportDamage, type Workspace } from "../../image/workspace.ts";
import { Canvas } from "../animation/canvas.ts";
import { contains } from "../animation/frame.ts";
import type { Decoding } from "../codec.ts";
import { type Gif, type GifFrame, joinSubBlocks } from "./blocks.ts";

const MAX_LITERAL_BITS = 11;
const BLACK = 0xff000000;

/** Where a row comes in an interlaced frame's data: every eighth from 0, from 4, every fourth from 2, and the odd ones. */
function interlacedPlace(row: number, height: number): number {
  if (row % 8 === 0) return row / 8;
  const step = (row & -row) * 2;
  return Math.ceil(height / step) + Math.floor(row / step);
}

/** Turns one frame at a time into RGBA rows. */
class FrameReader {
  readonly #workspace: Workspace;
  readonly #lzw: number;
  readonly #input: number;
  readonly #palette: number;
  readonly #strip: number;
  readonly #stride: number;

  constructor(workspace: Workspace, frames: readonly GifFrame[]) {
    const { arena, kernels } = workspace;
    const largest = (measure: (frame: GifFrame) => number) => frames.reduce((a, b) => Math.max(a, measure(b)), 0);
    const pixels = largest(({ width, height }) => width * height);
    const total = frames.reduce((sum, { width, height }) => sum + width * height, 0);
    // Frames may be larger than the screen, which is all that the header tells of.
    enforce(workspace.limits, "pixels", pixels, `This GIF has a frame of ${pixels} pixels`);
    enforce(workspace.limits, "totalPixels", total, `This GIF has ${total} pixels over all its frames`);
    this.#workspace = workspace;
    this.#lzw = kernels.createLzw(pixels);
    this.#input = arena.allocate(largest(({ data }) => data.length));
    this.#palette = arena.allocate(256 * 4);
    this.#stride = (largest(({ width }) => width) + 3) * 4;
    this.#strip = arena.allocate(this.#stride * STRIP_ROWS);
  }

  /** Hands over the frame in strips. Pixels that a damaged frame lacks are `missing`. */
  async read(frame: GifFrame, missing: number, take: (band: Band) => Promise<void> | void): Promise<void> {
    const { kernels } = this.#workspace;
    const { width, height, interlaced } = frame;
    if (width === 0) return;
    const { indices, count } = await this.#decompress(frame);
    this.#loadPalette(frame);
    for (let top = 0; top < height; top += STRIP_ROWS) {
      const rows = Math.min(STRIP_ROWS, height - top);
      for (let row = 0; row < rows; row++) {
        const to = this.#strip + row * this.#stride;
        const start = (interlaced ? interlacedPlace(top + row, height) : top + row) * width;
        const present = Math.max(0, Math.min(width, count - start));
        kernels.expandGifRow(to, indices + start, this.#palette, present);
        if (present < width) kernels.fillPixelRows(to + present * 4, 0, missing, width - present, 1);
      }
      await take({ pointer: this.#strip, stride: this.#stride, top, rows });
    }
  }

  async #decompress({ width, height, data, literalBits }: GifFrame) {
    const workspace = this.#workspace;
    const input = workspace.arena.bytes(this.#input, data.length);
    const length = literalBits <= MAX_LITERAL_BITS ? joinSubBlocks(data, input).length : 0;
    const indices = workspace.kernels.startLzw(this.#lzw, this.#input, length, Math.min(literalBits, MAX_LITERAL_BITS));
    let count = 0;
    for (let top = 0; top < height; top += STRIP_ROWS) {
      count = workspace.kernels.decodeLzw(this.#lzw, Math.min(top + STRIP_ROWS, height) * width);
      await workspace.worked(width * STRIP_ROWS);
    }
    if (count < width * height) reportDamage(workspace, "corrupt", "This GIF has a frame with pixels missing.");
    return { indices, count };
  }

  /** An index past the palette's end is black, as in browsers. */
  #loadPalette({ palette, transparentIndex }: GifFrame): void {
    const colors = this.#workspace.arena.view(Uint32Array, this.#palette, 256).fill(BLACK);
    for (let i = 0; i < palette.length; i += 3) {
      colors[i / 3] |= palette[i] | (palette[i + 1] << 8) | (palette[i + 2] << 16);
    }
    if (transparentIndex !== undefined) colors[transparentIndex] = 0;
  }
}

export function decodeGif(workspace: Workspace, gif: Gif, showsThrough: boolean, frameCount: number): Decoding {
  if (gif.truncated) reportDamage(workspace, "truncated", "This GIF is cut short.");
  const { width, height } = gif;
  const frames = gif.frames.slice(0, frameCount);
  const reader = new FrameReader(workspace, frames);
  // As in libvips, a still from a file that names no transparent colour is opaque, even where its frame does not reach.
  const alpha = showsThrough && (frames.length > 1 || gif.frames.some((frame) => frame.alpha));

  if (frames.length === 1 && contains(frames[0], { left: 0, top: 0, width, height })) {
    const picture = new Picture(workspace, { width, height, layout: "rgba", alpha, frames: 1 });
    return { picture, run: () => reader.read(frames[0], alpha ? 0 : BLACK, (band) => picture.push([band])) };
  }

  const canvas = new Canvas(workspace, { width, height, alpha }, frames);
  async function run(): Promise<void> {
    for (const frame of frames) {
      await canvas.begin({ ...frame, alpha: frame.alpha || workspace.partial });
      await reader.read(frame, 0, (band) => {
        canvas.draw(band);
        return workspace.worked(frame.width * band.rows);
      });
      await canvas.show();
    }
  }
  return { picture: canvas.picture, run };
}
