import { concat } from "../../image/bytes.ts";
import { type Band, type Picture, STRIP_ROWS, type Strip } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import type { Workspace } from "../../image/workspace.ts";
import { type Format, GRAY, GRAY_ALPHA, RGB, RGBA } from "./format.ts";
import { type Colors, narrowFormat } from "./narrow-format.ts";
import { RowReader } from "./row-reader.ts";
import { RowWriter } from "./row-writer.ts";

/** What `surveyPngRows` finds. */
const COLORED = 1;
const TRANSLUCENT = 2;
/** With more levels than this, grey needs all 8 bits. */
const MOST_NARROW_GRAYS = 16;

export interface Written {
  readonly format: Format;
  /** The IDAT chunks, in parts. */
  readonly data: ArrayLike<number>[];
}

/**
 * Writes a picture in the smallest colour type that is exact, which is not known until its last row. While it has few
 * colours it is held, at a byte a pixel. After that it streams in the smallest type that fits so far, and should a
 * later row need RGBA, what has been written is read back and written again.
 */
export class ExactWriter {
  readonly rows: RowWriter;
  readonly #workspace: Workspace;
  readonly #size: Size;
  readonly #isGray: boolean;
  readonly #mayBeGray: boolean;
  readonly #heldAt: (top: number) => Strip;
  /** The colours met: a colour set, or for a grey picture a byte for each level. */
  readonly #seen: number;
  readonly #expanded: number;
  readonly #readers = new Map<number, RowReader>();
  /** `COLORED` and `TRANSLUCENT`, as far as they are known, and all that they may come to. */
  #traits: number;
  readonly #possibleTraits: number;
  /** Set once it streams. */
  #format?: Format;

  /** A picture with an RGB profile may not be grey. */
  constructor(picture: Picture, effort: number, mayBeGray: boolean) {
    const { workspace, shape } = picture;
    const { arena, kernels } = workspace;
    this.#workspace = workspace;
    this.#size = shape;
    this.#isGray = shape.layout === "gray";
    this.#mayBeGray = mayBeGray;
    // Too many colours for a palette cannot all be opaque greys.
    this.#traits = mayBeGray && shape.alpha ? 0 : COLORED;
    this.#possibleTraits = COLORED | (shape.alpha ? TRANSLUCENT : 0);
    this.rows = new RowWriter(workspace, shape, this.#isGray ? 1 : shape.alpha ? 4 : 3, effort);
    this.#heldAt = picture.derive({ layout: "gray" }).frameBuffer();
    this.#seen = this.#isGray ? arena.allocate(256) : kernels.createColorSet();
    this.#expanded = this.#isGray ? 0 : arena.allocate(shape.width * 4 * Math.min(STRIP_ROWS, shape.height));
    for (const colorType of shape.alpha ? [RGB, GRAY_ALPHA] : []) {
      this.#readers.set(colorType, new RowReader(workspace, { colorType, depth: 8 }, shape, false));
    }
  }

  async add(band: Band): Promise<void> {
    if (!this.#format) {
      if (this.#hold(band)) return;
      await this.#startStreaming(band);
    } else if (this.#survey(band) && this.#format.colorType !== RGBA) {
      await this.#widen(this.#format, band.top);
    }
    await this.rows.write(band);
  }

  async finish(): Promise<Written> {
    if (this.#format) return { format: this.#format, data: await this.rows.finish() };
    const { format, samples } = narrowFormat(this.#colors(), this.#mayBeGray);
    this.rows.start(format, samples);
    for (const held of this.#held(this.#size.height)) await this.rows.write(held);
    return { format, data: await this.rows.finish() };
  }

  /** Returns whether the picture still has few colours. */
  #hold({ pointer, stride, top, rows }: Band): boolean {
    const { kernels } = this.#workspace;
    const { width } = this.#size;
    const [held] = this.#heldAt(top);
    if (!this.#isGray) return kernels.indexColors(this.#seen, held.pointer, held.stride, pointer, stride, width, rows);
    kernels.markGrayLevels(this.#seen, pointer, stride, width, rows);
    kernels.copyRows(held.pointer, held.stride, pointer, stride, width, rows);
    return this.#colors().size <= MOST_NARROW_GRAYS;
  }

  #colors(): Colors {
    const { arena, kernels } = this.#workspace;
    if (!this.#isGray) {
      return new Map(
        arena.view(Uint32Array, kernels.colorSetColors(this.#seen), kernels.colorSetSize(this.#seen)).entries(),
      );
    }
    const colors = new Map<number, number>();
    arena.bytes(this.#seen, 256).forEach((seen, level) => {
      if (seen) colors.set(level, 0xff000000 + level * 0x010101);
    });
    return colors;
  }

  *#held(bottom: number): Generator<Band> {
    for (let top = 0; top < bottom; top += STRIP_ROWS) yield this.#heldAt(top)[0];
  }

  /** Returns whether these pixels are the first to show some trait. */
  #survey({ pointer, stride, rows }: Band, width = this.#size.width): boolean {
    const before = this.#traits;
    if (before !== this.#possibleTraits)
      this.#traits |= this.#workspace.kernels.surveyPngRows(pointer, stride, width, rows);
    return this.#traits !== before;
  }

  #start(colorType: number): void {
    this.#format = { colorType, depth: 8 };
    this.rows.start(this.#format);
  }

  /** Writes all that is held above this band. */
  async #startStreaming(band: Band): Promise<void> {
    if (this.#isGray) {
      this.#start(GRAY);
      for (const held of this.#held(band.top)) await this.rows.write(held);
      return;
    }
    const { kernels } = this.#workspace;
    const { width } = this.#size;
    const colors = kernels.colorSetColors(this.#seen);
    this.#survey({ pointer: colors, stride: 0, top: 0, rows: 1 }, 256);
    this.#survey(band);
    this.#start(this.#traits === COLORED ? RGB : this.#traits === TRANSLUCENT ? GRAY_ALPHA : RGBA);
    for (const held of this.#held(band.top)) {
      kernels.expandIndices(this.#expanded, held.pointer, held.stride, colors, width, held.rows);
      await this.rows.write({ ...held, pointer: this.#expanded, stride: width * 4 });
    }
  }

  async #widen({ colorType }: Format, height: number): Promise<void> {
    const reader = this.#readers.get(colorType) as RowReader;
    const chunks = concat(await this.rows.finish());
    reader.data.start(chunks, { type: "IDAT", start: 0, end: chunks.length });
    this.#start(RGBA);
    await reader.read({ width: this.#size.width, height }, (band) => this.rows.write(band));
  }
}
