import { ACROSS_DOUBLED, ACROSS_PIXELS, ACROSS_SAMPLES, ACROSS_UNCHANGED } from "../../../assembly/resize/constants.ts";
import { roundUp } from "../../wasm/arena.ts";
import type { Kernels } from "../../wasm/kernels.ts";
import type { Band } from "../picture.ts";
import type { Workspace } from "../workspace.ts";
import { curveOf, type Kernel, reachOf } from "./kernels.ts";

/** How one axis of a plane maps from input samples to output samples. */
export interface Axis {
  readonly kernel: Kernel;
  readonly outputs: number;
  /** Inputs for each output. */
  readonly scale: number;
  /** The inputs that are read: `inputs` of them, from `first`. */
  readonly first: number;
  readonly inputs: number;
  /** Where the first output's leading edge lies, counted from `first`. */
  readonly offset: number;
}

export interface Axes {
  readonly across: Axis;
  readonly down: Axis;
}

export function copyAxis(length: number, first = 0): Axis {
  return { kernel: "nearest", outputs: length, scale: 1, first, inputs: length, offset: 0 };
}

export const isCopy = ({ kernel, scale, offset }: Axis): boolean => kernel === "nearest" && scale === 1 && offset === 0;

export const tapsOf = (axis: Axis): number => Math.max(1, Math.ceil(2 * reachOf(axis.kernel, axis.scale)));

function methodOf(across: Axis, sampleBytes: number): number {
  if (isCopy(across)) return ACROSS_UNCHANGED;
  if (sampleBytes === 4) return ACROSS_PIXELS;
  const doubles = across.kernel === "area" && across.scale === 0.5 && across.offset === 0;
  return doubles ? ACROSS_DOUBLED : ACROSS_SAMPLES;
}

function createAxis({ kernels, arena }: Workspace, axis: Axis, tapGroup: number): number {
  const { kernel, outputs, scale, inputs, offset } = axis;
  const curve = curveOf(kernel)?.table();
  const taps = roundUp(tapsOf(axis), tapGroup);
  const centre = offset + scale / 2 - 0.5;
  return kernels.createAxis(
    outputs,
    taps,
    inputs,
    centre,
    scale,
    reachOf(kernel, scale),
    curve ? arena.copyOf(curve) : 0,
  );
}

interface PlaneSettings extends Axes {
  readonly sampleBytes: number;
  readonly alpha: boolean;
  /** How many input rows may come beyond those that the next output row reads. */
  readonly backlog: number;
}

const EVERY_ROW = 2 ** 31 - 1;

/** Takes bands of one plane as they come, and gives output rows as soon as it can. */
export class PlaneResampler {
  readonly #kernels: Kernels;
  readonly #pointer: number;
  readonly #down: Axis;
  readonly #left: number;
  #fed = 0;
  #drained = 0;

  constructor(workspace: Workspace, { across, down, sampleBytes, alpha, backlog }: PlaneSettings) {
    const mixes = across.kernel !== "nearest" || down.kernel !== "nearest";
    const method = methodOf(across, sampleBytes);
    const needsWeights = method !== ACROSS_UNCHANGED && method !== ACROSS_DOUBLED;
    this.#kernels = workspace.kernels;
    this.#down = down;
    this.#left = across.first * sampleBytes;
    this.#pointer = this.#kernels.createResampler(
      needsWeights ? createAxis(workspace, across, sampleBytes === 4 ? 2 : 8) : 0,
      createAxis(workspace, down, 2),
      method,
      alpha && mixes,
      across.inputs * sampleBytes,
      Math.min(down.inputs, tapsOf(down) + 1 + backlog),
    );
  }

  feed({ pointer, stride, top, rows }: Band): void {
    const { first, inputs } = this.#down;
    const start = Math.max(top, first);
    const end = Math.min(top + rows, first + inputs);
    if (start >= end) return;
    const from = pointer + (start - top) * stride + this.#left;
    this.#kernels.feedResampler(this.#pointer, from, stride, start - first, end - first);
    this.#fed = end === first + inputs ? EVERY_ROW : end - first;
  }

  /** Fills as much more of the band as it can, and says whether it is full. */
  drain({ pointer, stride, top, rows }: Band): boolean {
    const to = pointer + (this.#drained - top) * stride;
    this.#drained = this.#kernels.drainResampler(this.#pointer, to, stride, this.#drained, top + rows, this.#fed);
    return this.#drained === top + rows;
  }

  /** Forgets the frame that has just been given in full. */
  rewind(): void {
    this.#fed = this.#drained = 0;
  }
}
