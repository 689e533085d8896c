import type { Limits } from "../image/limits.ts";
import type { Workspace } from "../image/workspace.ts";
import type { Arena } from "../wasm/arena.ts";
import type { Instance, Kernels } from "../wasm/kernels.ts";
import type { Host, Job } from "./job.ts";

/** A few milliseconds in most steps, and well under 100 in the slowest. Edge clocks stand still, so work is counted. */
const PIXELS_BETWEEN_PAUSES = 500_000;

export class JobWorkspace implements Workspace {
  readonly kernels: Kernels;
  readonly arena: Arena;
  readonly limits: Limits;
  readonly partial: boolean;
  readonly warnings = new Set<string>();
  /** Milliseconds spent in each stage. */
  readonly times: number[] = [];
  /** The index of the stage that is being planned, or that is running. */
  stage = 0;
  /** How much of the source has been decoded, from 0 to 1. */
  fraction = 0;
  readonly #host: Host;
  #pixels = 0;
  #since = performance.now();

  constructor({ kernels, arena }: Instance, { limits, partial }: Pick<Job, "limits" | "partial">, host: Host) {
    this.kernels = kernels;
    this.arena = arena;
    this.limits = limits;
    this.partial = partial;
    this.#host = host;
    arena.limit = limits.memory;
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  worked(pixels: number): Promise<void> | void {
    this.#pixels += pixels;
    if (this.#pixels < PIXELS_BETWEEN_PAUSES) return;
    this.#pixels = 0;
    return this.#host.pause(this.fraction);
  }

  timed<Args extends unknown[], T>(work: (...args: Args) => T | Promise<T>): (...args: Args) => Promise<T> {
    const stage = this.stage;
    return async (...args) => {
      const outer = this.enter(stage);
      const result = await work(...args);
      this.enter(outer);
      return result;
    };
  }

  /** Charges the time so far to the current stage, moves on to `stage`, and returns the one that it left. */
  enter(stage: number): number {
    const left = this.stage;
    if (stage === left) return left;
    const now = performance.now();
    this.times[left] = (this.times[left] ?? 0) + now - this.#since;
    this.#since = now;
    this.stage = stage;
    return left;
  }
}
