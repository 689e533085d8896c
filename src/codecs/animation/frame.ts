import type { Region, Size } from "../../image/shape.ts";

/** One frame of a GIF, APNG or WebP: a rectangle of the canvas, which may hang over its right and bottom edges. */
export interface Frame extends Region {
  /** Whether any of its own pixels may be less than opaque. */
  readonly alpha: boolean;
  /** Whether it is laid over what is there, or replaces it. */
  readonly blend: boolean;
  /** What becomes of the rectangle before the next frame. The background is transparent, as in browsers. */
  readonly dispose: "none" | "background" | "previous";
}

/** The part of a rectangle that lies on the canvas. It may be empty. */
export function clip({ left, top, width, height }: Region, canvas: Size): Region {
  return {
    left,
    top,
    width: Math.max(0, Math.min(width, canvas.width - left)),
    height: Math.max(0, Math.min(height, canvas.height - top)),
  };
}

export function contains(outer: Region, inner: Region): boolean {
  return (
    outer.left <= inner.left &&
    outer.top <= inner.top &&
    outer.left + outer.width >= inner.left + inner.width &&
    outer.top + outer.height >= inner.top + inner.height
  );
}

/** Whether any composited frame may have a pixel that is less than opaque. */
export function showsThrough({ width, height }: Size, frames: readonly Frame[]): boolean {
  let bare: Region | undefined = { left: 0, top: 0, width, height };
  for (const frame of frames) {
    if (frame.alpha && !frame.blend) return true;
    if (bare && (frame.alpha || !contains(frame, bare))) return true;
    if (frame.dispose === "none") bare = undefined;
    if (frame.dispose === "background") bare = clip(frame, { width, height });
  }
  return false;
}
