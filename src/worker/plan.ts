import type { Decoding } from "../codecs/codec.ts";
import { fits } from "../image/icc/index.ts";
import type { Limits } from "../image/limits.ts";
import type { Picture } from "../image/picture.ts";
import type { Target } from "../ops/compress/target.ts";
import { needOf } from "../ops/geometry/frame.ts";
import type { View } from "../ops/geometry/view.ts";
import type { Tools } from "../ops/operation.ts";
import type { Input } from "./input.ts";
import type { JobWorkspace } from "./job-workspace.ts";

/** Makes something the first time that it is called. */
export type Lazy<T> = () => Promise<T>;

/**
 * What the branches of a job must agree on. Planning has two passes: in the first, each branch notes here what it
 * will ask of the source; then the decoder is made to suit them all, and the lazy steps are made after it.
 */
export class Plan {
  readonly input: Input;
  readonly limits: Limits;
  readonly workspace: JobWorkspace;
  readonly decode: Tools["decode"];
  readonly sourceViews: View[] = [];
  readonly targets: Target[] = [];
  /** Whether every output ends as 4:2:0, so that no step needs more chroma than that. */
  halfChroma = true;
  /** Whether the steps work in the source's colour space, for an output that keeps its profile. Else it is sRGB. */
  keepsProfile = false;
  /** The decoder's picture, in the second pass. */
  decoded!: Picture;

  constructor(input: Input, workspace: JobWorkspace, decode: Tools["decode"]) {
    this.decode = decode;
    this.input = input;
    this.limits = workspace.limits;
    this.workspace = workspace;
  }

  /** A step whose time goes to a stage. */
  lazy<T>(stage: number, make: () => Promise<T>): Lazy<T> {
    let made: Promise<T> | undefined;
    return () => (made ??= this.workspace.during(stage, make));
  }

  /** Ends the first pass. */
  startDecoder(): Decoding {
    const { source, profile } = this.input;
    const frames = this.targets.some(({ encoding }) => encoding.animation) ? this.input.frames : 1;
    const decoding = source.decode(this.workspace, needOf(this.sourceViews, source, this.halfChroma, frames));
    this.decoded = decoding.picture;
    const isKept = this.targets.some(({ encoding }) => encoding.icc);
    this.keepsProfile = isKept && !!profile && fits(profile, this.decoded.shape.layout);
    return decoding;
  }
}
