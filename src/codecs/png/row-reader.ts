import { type Band, STRIP_ROWS } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import type { Workspace } from "../../image/workspace.ts";
import { roundUp, SLACK } from "../../wasm/arena.ts";
import { createExpansion, type Expansion, laneSources } from "./expansion.ts";
import { type Format, hasAlpha, pixelBytes, rowBytes } from "./format.ts";
import { ImageData } from "./image-data.ts";
import { damaged } from "./structure.ts";

/** The unfilter kernels run past both ends of a row. */
const MARGINS = 96;
const BLACK = 0xff000000;

/** Turns a PNG's image data into strips of grey or RGBA. */
export class RowReader {
  readonly data: ImageData;
  readonly #workspace: Workspace;
  readonly #format: Format;
  /** For the samples' high bytes and, if needed, their low ones: a strip, with the row before it above it. */
  readonly #unfiltered: { unfilter: number; pointer: number }[];
  readonly #stride: number;
  readonly #expand?: Expansion;
  readonly #output: { pointer: number; stride: number };
  readonly #gray: boolean;

  /** The size is that of the largest picture that it will read. */
  constructor(workspace: Workspace, format: Format, { width, height }: Size, gray: boolean) {
    const { arena, kernels } = workspace;
    const rows = Math.min(STRIP_ROWS, height);
    this.#workspace = workspace;
    this.#format = format;
    this.#gray = gray;
    this.#stride = roundUp(4 * this.#filterWidth(width) + MARGINS, 16);
    this.#unfiltered = (format.depth === 16 && format.transparency ? [0, 1] : [0]).map((byte) => ({
      unfilter: kernels.createUnfilter(pixelBytes(format), laneSources(format, byte)),
      pointer: arena.allocate(this.#stride * (rows + 1)) + this.#stride,
    }));
    this.#expand = createExpansion(workspace, format, gray);
    const stride = this.#expand ? roundUp(width * (gray ? 1 : 4) + SLACK, 16) : this.#stride;
    this.#output = { pointer: this.#expand ? arena.allocate(stride * rows) : this.#unfiltered[0].pointer, stride };
    // Room for a tall picture's narrow strips to come several at a time, so that the window seldom slides.
    const scanline = 1 + rowBytes(format, width);
    this.data = new ImageData(workspace, Math.max(rows * scanline, Math.min(height * scanline, 2 ** 17)));
  }

  /**
   * Reads one picture, or one pass of an interlaced one. Rows that a damaged file lacks come as black, or as
   * transparent if the format can be; `present` counts the others.
   */
  async read({ width, height }: Size, take: (band: Band, present: number) => Promise<void> | void): Promise<void> {
    const { pointer, stride } = this.#output;
    for (let top = 0; top < height; top += STRIP_ROWS) {
      const rows = Math.min(STRIP_ROWS, height - top);
      const filtered = await this.data.read(rows, 1 + rowBytes(this.#format, width));
      const present = this.#restore(filtered, width, top);
      if (present < filtered.rows) this.data.fail(damaged("a row names an unknown filter"));
      if (present < rows) this.#blank(pointer + present * stride, width, rows - present);
      await take({ pointer, stride, top, rows }, present);
    }
  }

  #restore(filtered: { pointer: number; rows: number }, width: number, top: number): number {
    const { kernels } = this.#workspace;
    const stride = this.#stride;
    const filterWidth = this.#filterWidth(width);
    let { rows } = filtered;
    for (const { unfilter, pointer } of this.#unfiltered) {
      if (top > 0) kernels.copyRows(pointer - stride, 0, pointer + (STRIP_ROWS - 1) * stride, 0, filterWidth * 4, 1);
      rows = kernels.unfilterRows(unfilter, pointer, stride, filtered.pointer, filterWidth, rows, top === 0);
    }
    const [high, low = high] = this.#unfiltered;
    for (let row = 0; this.#expand && row < rows; row++) {
      const to = this.#output.pointer + row * this.#output.stride;
      this.#expand(to, high.pointer + row * stride, low.pointer + row * stride, width);
    }
    return rows;
  }

  #blank(pointer: number, width: number, rows: number): void {
    const pixel = this.#gray || hasAlpha(this.#format) ? 0 : BLACK;
    const pixels = this.#gray ? Math.ceil(width / 4) : width;
    this.#workspace.kernels.fillPixelRows(pointer, this.#output.stride, pixel, pixels, rows);
  }

  /** To the filters, each byte of packed pixels is one pixel. */
  #filterWidth(width: number): number {
    return rowBytes(this.#format, width) / pixelBytes(this.#format);
  }
}
