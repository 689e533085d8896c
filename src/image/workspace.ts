import { PixmillError } from "../errors/pixmill-error.ts";
import type { Instance } from "../wasm/kernels.ts";
import type { Limits } from "./limits.ts";

/** What the steps of one job share. */
export interface Workspace extends Instance {
  readonly limits: Limits;
  /** Whether a damaged file gives what is there, instead of failing. */
  readonly partial: boolean;
  /** Whether that has happened. */
  damaged: boolean;
  warn(message: string): void;
  /**
   * Counts work, in pixels handled, and now and then yields to the event loop, which is when an abort is thrown.
   * Pushing a strip does this; a loop that works for long without pushing must do it itself.
   */
  worked(pixels: number): Promise<void> | void;
  /** Wraps a step's work so that its time goes to the stage that is being planned. */
  timed<Args extends unknown[], T>(work: (...args: Args) => T | Promise<T>): (...args: Args) => Promise<T>;
}

/** Fails the job, unless it takes partial pictures: then it warns, and the decoder fills in the rest. */
export function reportDamage(workspace: Workspace, code: "corrupt" | "truncated", message: string): void {
  if (!workspace.partial) throw new PixmillError(code, `${message} Pass { partial: true } to take what is there.`);
  workspace.damaged = true;
  workspace.warn(message);
}
