import type { PluginLink } from "../codecs/plugin-link.ts";
import type { Limits } from "../image/limits.ts";
import type { Picture } from "../image/picture.ts";
import type { Workspace } from "../image/workspace.ts";
import type { Arena } from "../wasm/arena.ts";
import type { Instance, Kernels } from "../wasm/kernels.ts";
import type { Host, Job } from "./job.ts";

/** A few milliseconds in most steps, and well under 100 in the slowest. Edge clocks stand still, so work is counted. */
const PIXELS_BETWEEN_PAUSES = 500_000;
/** Handing on a strip takes about as long as this many pixels, however narrow it is. */
const CALL_WORK = 250;

export class JobWorkspace implements Workspace {
  readonly kernels: Kernels;
  readonly arena: Arena;
  readonly limits: Limits;
  readonly partial: boolean;
  readonly plugins: PluginLink;
  readonly warnings = new Set<string>();
  damaged = false;
  readonly #host: Host;
  readonly #times: number[] = [];
  /** The index of the stage that is being planned, or that is running. After a throw, it is where that came from. */
  stage = 0;
  #fraction = 0;
  #pixels = 0;
  #since = performance.now();

  constructor({ kernels, arena }: Instance, { limits, partial }: Pick<Job, "limits" | "partial">, host: Host) {
    this.kernels = kernels;
    this.arena = arena;
    this.limits = limits;
    this.partial = partial;
    this.plugins = host.plugins;
    this.#host = host;
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  worked(pixels: number): Promise<void> | void {
    this.#pixels += pixels + CALL_WORK;
    if (this.#pixels >= PIXELS_BETWEEN_PAUSES) return this.pause();
  }

  pause(): Promise<void> | void {
    this.#pixels = 0;
    return this.#host.pause(this.#fraction);
  }

  timed<Args extends unknown[], T>(work: (...args: Args) => T | Promise<T>): (...args: Args) => Promise<T> {
    const stage = this.stage;
    return (...args) => this.during(stage, () => work(...args));
  }

  /** Runs some work, and charges its time to a stage. */
  async during<T>(stage: number, work: () => T | Promise<T>): Promise<T> {
    const outer = this.stage;
    if (stage !== outer) this.enter(stage);
    const result = await work();
    if (stage !== outer) this.enter(outer);
    return result;
  }

  /** Waits without charging any stage. */
  async waitFor(turn: Promise<void> | void): Promise<void> {
    this.enter(this.stage);
    await turn;
    this.#since = performance.now();
  }

  /** Milliseconds spent in each stage. */
  times(): number[] {
    this.enter(this.stage);
    return Array.from(this.#times, (ms = 0) => ms);
  }

  /** Measures progress by how much of the decoder's picture has gone by. */
  follow(picture: Picture): void {
    const [{ height }] = picture.planes;
    let rowsDone = 0;
    picture.listen(([{ rows }]) => {
      rowsDone += rows;
      this.#fraction = rowsDone / (height * picture.shape.frames);
    });
  }

  /** Charges the time so far to the current stage, and moves on to another. */
  enter(stage: number): void {
    const now = performance.now();
    this.#times[this.stage] = (this.#times[this.stage] ?? 0) + now - this.#since;
    this.#since = now;
    this.stage = stage;
  }
}
