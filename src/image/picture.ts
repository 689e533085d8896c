import { roundUp, SLACK } from "../wasm/arena.ts";
import { type PlaneShape, planesOf, type Shape } from "./shape.ts";
import type { Workspace } from "./workspace.ts";

/** Every strip has this many rows, but for the last of a frame. It is a row of JPEG or WebP macroblocks. */
export const STRIP_ROWS = 16;

/** Some rows of one plane. Vectors may be read up to `SLACK` bytes past a row's end, where the values mean nothing. */
export interface Band {
  /** Where row `top` starts. */
  readonly pointer: number;
  readonly stride: number;
  readonly top: number;
  readonly rows: number;
}

/** Where a row starts, counted from the band's first. */
export const rowOf = ({ pointer, stride }: Band, row: number): number => pointer + row * stride;

/** A band for each plane. It is lent: a listener neither changes it nor keeps it past its return. */
export type Strip = readonly Band[];

type Listener = (strip: Strip) => Promise<void> | void;

/**
 * A picture as it streams by, in strips from top to bottom, and frame after frame: a strip whose `top` is 0 starts
 * one. A step allocates all that it holds when it is made, listens to its source, and pushes into its own picture.
 */
export class Picture {
  readonly workspace: Workspace;
  readonly shape: Shape;
  readonly planes: readonly PlaneShape[];
  readonly #listeners: Listener[] = [];

  constructor(workspace: Workspace, shape: Shape) {
    this.workspace = workspace;
    this.shape = shape;
    this.planes = planesOf(shape);
  }

  /** A picture for a step's output, like this one but for `changes`. */
  derive(changes: Partial<Shape> = {}): Picture {
    return new Picture(this.workspace, { ...this.shape, densities: undefined, ...changes });
  }

  listen(listener: Listener): void {
    this.#listeners.push(this.workspace.timed(listener));
  }

  async push(strip: Strip): Promise<void> {
    for (const listener of this.#listeners) await listener(strip);
    await this.workspace.worked(this.planes[0].width * strip[0].rows);
  }

  /**
   * Allocates room for one strip, and gives the function that names it as the strip that starts at row `top`.
   * Rows are padded, so kernels may write up to `SLACK` bytes past the end of each.
   */
  stripBuffer(): (top: number) => Strip {
    const buffers = this.#allocate(STRIP_ROWS);
    return (top) => this.#place(buffers, top);
  }

  /** Like `stripBuffer`, with room for a whole frame: each strip has its own place, and rows follow one another. */
  frameBuffer(): (top: number) => Strip {
    const buffers = this.#allocate(this.shape.height);
    return (top) =>
      this.#place(buffers, top).map((band) => ({ ...band, pointer: band.pointer + band.top * band.stride }));
  }

  /** A step in which each strip out follows from the same strip in. */
  map(changes: Partial<Shape>, fill: (from: Strip, to: Strip) => void): Picture {
    const output = this.derive(changes);
    const stripAt = output.stripBuffer();
    this.listen((from) => {
      const to = stripAt(from[0].top);
      fill(from, to);
      return output.push(to);
    });
    return output;
  }

  /** Keeps a copy of each frame as it comes, and hands it to the listener whole, as one tall strip. */
  holdFrames(listener: Listener): void {
    const stripAt = this.frameBuffer();
    const frame = stripAt(0).map((band, plane) => ({ ...band, rows: this.planes[plane].height }));
    this.listen((strip) => {
      this.copy(stripAt(strip[0].top), strip);
      if (this.endsFrame(strip)) return listener(frame);
    });
  }

  /** Copies one of this picture's strips. */
  copy(to: Strip, from: Strip): void {
    for (const [plane, { width, bytesPerSample }] of this.planes.entries()) {
      const { pointer, stride, rows } = from[plane];
      this.workspace.kernels.copyRows(
        to[plane].pointer,
        to[plane].stride,
        pointer,
        stride,
        width * bytesPerSample,
        rows,
      );
    }
  }

  /** This picture without its later frames. */
  firstFrame(): Picture {
    if (this.shape.frames === 1) return this;
    const still = this.derive({ frames: 1 });
    let frames = 0;
    this.listen((strip) => {
      if (strip[0].top === 0) frames++;
      if (frames === 1) return still.push(strip);
    });
    return still;
  }

  /** Pushes one whole frame, given the strip for each `top`. */
  async pushFrame(stripAt: (top: number) => Strip): Promise<void> {
    for (let top = 0; top < this.shape.height; top += STRIP_ROWS) await this.push(stripAt(top));
  }

  endsFrame([{ top, rows }]: Strip): boolean {
    return top + rows === this.shape.height;
  }

  #allocate(rows: number) {
    return this.planes.map(({ width, height, density, bytesPerSample }) => {
      const stride = roundUp(width * bytesPerSample + SLACK, 16);
      return { pointer: this.workspace.arena.allocate(stride * Math.min(height, Math.ceil(rows * density.y))), stride };
    });
  }

  #place(buffers: { pointer: number; stride: number }[], pictureTop: number): Strip {
    return this.planes.map(({ height, density }, plane) => {
      const { pointer, stride } = buffers[plane];
      const top = pictureTop * density.y;
      return { pointer, stride, top, rows: Math.min(STRIP_ROWS * density.y, height - top) };
    });
  }
}
