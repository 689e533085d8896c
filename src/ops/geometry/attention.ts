import { type Picture, rowOf, STRIP_ROWS } from "../../image/picture.ts";
import { resampleWhole } from "../../image/resample/index.ts";
import type { Size } from "../../image/shape.ts";

/** The subject is sought in a copy where the crop is about this many pixels a side. */
const WINDOW = 48;
const LONGEST_SIDE = 1024;
/** How much less a score counts at the window's edge than in its middle, which is what centres the subject. */
const EDGE_FALLOFF = 0.5;

/** Where a window that is this share of the scores should start, from 0 to 1. On a tie, it is the middle. */
function bestStart(scores: Float32Array, share: number): number {
  const length = Math.max(1, Math.round(scores.length * share));
  const slack = scores.length - length;
  const worthAt = (start: number) =>
    scores
      .subarray(start, start + length)
      .reduce((worth, score, i) => worth + score * (1 - EDGE_FALLOFF * ((2 * i + 1) / length - 1) ** 2), 0);
  const worths = Array.from({ length: slack + 1 }, (_, start) => worthAt(start));
  const best = Math.max(...worths);
  return worths[slack >> 1] >= best * 0.999 ? 0.5 : worths.indexOf(best) / slack;
}

/** Crops RGBA to the part of this size that draws the eye most. An animation goes by its first frame. */
export function cropToSubject(source: Picture, size: Size): Picture {
  const { arena, kernels } = source.workspace;
  const { width, height } = source.shape;
  const reduce = (side: number, kept: number) => Math.min(side, LONGEST_SIDE, Math.round((WINDOW * side) / kept));
  const small = { width: reduce(width, size.width), height: reduce(height, size.height) };
  const [columns, rows] = [arena.allocate(small.width * 4), arena.allocate(small.height * 4)];
  let [left, top] = [0, 0];
  resampleWhole(source.firstFrame(), small, "area").holdFrames(([band]) => {
    kernels.sumSaliency(columns, rows, band.pointer, band.stride, small.width, small.height);
    left = Math.floor(
      (width - size.width) * bestStart(arena.view(Float32Array, columns, small.width), size.width / width),
    );
    top = Math.floor(
      (height - size.height) * bestStart(arena.view(Float32Array, rows, small.height), size.height / height),
    );
  });

  const output = source.derive(size);
  source.holdFrames(([frame]) =>
    output.pushFrame((y) => [
      {
        pointer: rowOf(frame, top + y) + left * 4,
        stride: frame.stride,
        top: y,
        rows: Math.min(STRIP_ROWS, size.height - y),
      },
    ]),
  );
  return output;
}
