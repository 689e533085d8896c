import { STEP_FLOATS } from "../../../assembly/color/constants.ts";
import type { Picture } from "../../image/picture.ts";

/** A colour filter, as a step of the kernel: see assembly/color/constants.ts. */
export type Adjustment = readonly number[];

/** Applies any number of filters to an RGBA picture in one pass. */
export function adjust(picture: Picture, adjustments: readonly Adjustment[]): Picture {
  const { arena, kernels } = picture.workspace;
  const floats = new Float32Array(adjustments.length * STEP_FLOATS);
  for (const [index, adjustment] of adjustments.entries()) floats.set(adjustment, index * STEP_FLOATS);
  const steps = arena.copyOf(floats);
  const { width } = picture.shape;
  return picture.map({}, ([from], [to]) =>
    kernels.adjustRows(to.pointer, to.stride, from.pointer, from.stride, width, from.rows, steps, adjustments.length),
  );
}
