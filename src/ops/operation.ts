import type { Rule } from "../errors/rules.ts";
import type { Picture } from "../image/picture.ts";
import type { Pixels, Size } from "../image/shape.ts";
import type { Adjustment } from "./color/adjust.ts";
import type { View } from "./geometry/view.ts";
import type { Analysis } from "./tag/analysis.ts";

/** A built-in stage. It has one of the four methods, but for `compress`, which the planner knows by name. */
export interface Operation<Options> {
  /** Checks what the user passed, on the caller's thread. What it returns is sent to the worker. */
  readonly check: Rule<Options>;
  /** Geometry. Neighbours become one resampling. */
  reframe?(view: View, options: Options): View;
  /** Whether `reframe` mixes pixels, so that it cannot be moved before a colour filter or joined to another such. */
  readonly resamples?: boolean;
  /** A colour filter. Neighbours become one pass. */
  adjustment?(options: Options): Adjustment;
  /** Any other step, from a picture in `rgba`, `gray`, `rgb` or YCbCr to one of the same size. */
  filter?(picture: Picture, options: Options, tools: Tools): Picture | Promise<Picture>;
  /**
   * Listens to a picture in `rgba`, `gray` or YCbCr, which may have been made small for it, and changes nothing.
   * The function that it returns gives its findings, after the last strip.
   */
  observe?(picture: Picture, options: Options, observed: Observed): () => Promise<Findings>;
}

/** What an observer's picture stands for, before it was made small and its later frames were skipped. */
export interface Observed extends Size {
  readonly animated: boolean;
}

/** What the planner lends to a filter. */
export interface Tools {
  /** The cheapest way to `rgba` that is good enough for the job's outputs. */
  toRgba(picture: Picture): Picture;
  /** Another image's first frame, upright and in sRGB. */
  decode(image: Uint8Array | Pixels): Promise<Pixels>;
}

export interface Findings {
  tags: string[];
  analysis?: Analysis;
  /** A small copy for `classify`, when a `tag` step has `{ sample: true }`. */
  sample?: Pixels;
}
