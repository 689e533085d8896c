import { brightness, contrast, grayscale, saturation, sepia, vibrance } from "./color/operations.ts";
import { compress } from "./compress/options.ts";
import { blur } from "./filters/blur.ts";
import { convolve } from "./filters/convolve.ts";
import { overlay } from "./filters/overlay.ts";
import { sharpen } from "./filters/sharpen.ts";
import { crop } from "./geometry/crop.ts";
import { resize } from "./geometry/resize.ts";
import { flip, rotate } from "./geometry/turn.ts";
import type { Operation } from "./operation.ts";
import { tag } from "./tag/index.ts";

/** The built-in stages, by name. */
export const OPERATIONS = {
  resize,
  crop,
  rotate,
  flip,
  grayscale,
  sepia,
  brightness,
  contrast,
  saturation,
  vibrance,
  blur,
  sharpen,
  convolve,
  overlay,
  compress,
  tag,
} satisfies Record<string, Operation<unknown>>;

export const operationOf = (name: string): Operation<unknown> => OPERATIONS[name as keyof typeof OPERATIONS];
