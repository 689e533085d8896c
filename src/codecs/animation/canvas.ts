import { type Band, Picture, STRIP_ROWS, type Strip } from "../../image/picture.ts";
import type { Region, Shape } from "../../image/shape.ts";
import type { Workspace } from "../../image/workspace.ts";
import { clip, type Frame } from "./frame.ts";

const TRANSPARENT = 0;
const BLACK = 0xff000000;

/**
 * Composites an animation. For each frame: `await begin(frame)`, `draw` its rows in any order, and `await show()`.
 * Rows that are never drawn, as in a damaged file, keep what was under them.
 */
export class Canvas {
  readonly picture: Picture;
  readonly #stripAt: (top: number) => Strip;
  readonly #pixels: number;
  readonly #stride: number;
  /** What lay under the current frame, if any frame is disposed to that. */
  readonly #saved: number;
  readonly #background: number;
  #frame: Frame;
  #begun = 0;

  /** `frames` are those that will be shown. `alpha` is the header's: see `showsThrough`. */
  constructor(workspace: Workspace, shape: Omit<Shape, "layout" | "frames">, frames: readonly Frame[]) {
    const { width, height, alpha } = shape;
    this.picture = new Picture(workspace, { ...shape, layout: "rgba", frames: frames.length });
    this.#stripAt = this.picture.frameBuffer();
    [{ pointer: this.#pixels, stride: this.#stride }] = this.#stripAt(0);
    const restores = frames.slice(0, -1).some(({ dispose }) => dispose === "previous");
    this.#saved = restores ? workspace.arena.allocate(this.#stride * height) : 0;
    this.#background = alpha ? TRANSPARENT : BLACK;
    this.#frame = { left: 0, top: 0, width, height, alpha, blend: false, dispose: "background" };
  }

  /** Disposes of the last frame, and makes ready for this one. */
  async begin(frame: Frame): Promise<void> {
    const last = this.#frame;
    if (last.dispose === "background") await this.#clear(last);
    if (last.dispose === "previous") await this.#copy(this.#pixels, this.#saved, last);
    this.#frame = { ...frame, ...clip(frame, this.picture.shape) };
    const followed = ++this.#begun < this.picture.shape.frames;
    if (frame.dispose === "previous" && followed) await this.#copy(this.#saved, this.#pixels, this.#frame);
  }

  /** Draws RGBA rows of the current frame. `top` counts from the frame's own first row. */
  draw({ pointer, stride, top, rows }: Band): void {
    const { kernels } = this.picture.workspace;
    const frame = this.#frame;
    const visible = Math.min(rows, frame.height - top);
    if (visible <= 0 || frame.width === 0) return;
    const to = this.#pixels + this.#offset(frame, top);
    if (frame.blend && frame.alpha) kernels.blendRows(to, this.#stride, pointer, stride, frame.width, visible);
    else kernels.copyRows(to, this.#stride, pointer, stride, frame.width * 4, visible);
  }

  /** Pushes the whole canvas as the picture's next frame. */
  show(): Promise<void> {
    return this.picture.pushFrame(this.#stripAt);
  }

  #clear(region: Region): Promise<void> {
    const { kernels } = this.picture.workspace;
    return this.#inStrips(region, (offset, rows) =>
      kernels.fillPixelRows(this.#pixels + offset, this.#stride, this.#background, region.width, rows),
    );
  }

  #copy(to: number, from: number, region: Region): Promise<void> {
    const { kernels } = this.picture.workspace;
    return this.#inStrips(region, (offset, rows) =>
      kernels.copyRows(to + offset, this.#stride, from + offset, this.#stride, region.width * 4, rows),
    );
  }

  async #inStrips(region: Region, work: (offset: number, rows: number) => void): Promise<void> {
    for (let row = 0; row < region.height && region.width > 0; row += STRIP_ROWS) {
      work(this.#offset(region, row), Math.min(STRIP_ROWS, region.height - row));
      await this.picture.workspace.worked(region.width * STRIP_ROWS);
    }
  }

  #offset({ left, top }: Region, row: number): number {
    return (top + row) * this.#stride + left * 4;
  }
}
