// What passes between the caller's thread and the engine. All of it survives structured cloning.
import type { PluginLink } from "../codecs/plugin-link.ts";
import type { Limits } from "../image/limits.ts";
import type { Pixels, Size } from "../image/shape.ts";
import type { Analysis } from "../ops/tag/analysis.ts";

/** A built-in stage with its checked options. */
export interface Step {
  readonly name: string;
  readonly options?: unknown;
  /** The steps of each branch of `variants`. */
  readonly branches?: Readonly<Record<string, readonly Step[]>>;
}

/** What a later job must know of the file that some pixels came from, to choose the same defaults. */
export interface Origin {
  readonly format: string;
  readonly lossless: boolean;
  readonly exif?: Uint8Array;
}

export interface Job {
  readonly input: Uint8Array | Pixels;
  readonly origin?: Origin;
  readonly steps: readonly Step[];
  /**
   * `file` adds the default `compress` where one is due. `pixels` gives the first frame as it stands after the
   * last step, as RGBA in `bytes`, and encodes nothing.
   */
  readonly output: "file" | "pixels";
  readonly limits: Limits;
  readonly partial: boolean;
}

/** One output of a job. */
export interface Rendition extends Size {
  bytes: Uint8Array<ArrayBuffer>;
  type: string;
  format: string;
  frames: number;
  quality?: number;
  tags: string[];
  analysis?: Analysis;
  /** A small copy for `classify`, when a `tag` step has `{ sample: true }`. */
  sample?: Pixels;
  variants: Record<string, Rendition>;
}

export interface JobResult extends Rendition {
  /** The input, at its upright size. */
  source: Size & { format: string; size: number; frames: number };
  origin: Origin;
  warnings: string[];
  /** Milliseconds spent in each step. Decoding counts toward the first, and a default `compress` is one more. */
  times: number[];
}

/** The job's line to whoever runs it. */
export interface Host {
  readonly plugins: PluginLink;
  /** Called once the plan's cost is known. Decoding starts when it resolves. */
  reserve(bytes: number): Promise<void> | void;
  /** Called every few milliseconds' worth of work. It yields to the event loop, and throws to stop the job. */
  pause(fraction: number): Promise<void> | void;
}
