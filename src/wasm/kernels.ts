import type { __AdaptedExports } from "../../build/kernels.js";
import { Arena } from "./arena.ts";

/** The exports of assembly/index.ts, as the compiler declares them. */
export type Kernels = typeof __AdaptedExports;

/** One instance of the kernels, with its memory. It runs one job at a time. */
export interface Instance {
  readonly kernels: Kernels;
  readonly arena: Arena;
}

export async function instantiate(module: WebAssembly.Module): Promise<Instance> {
  const allocate = (bytes: number): number => arena.allocate(bytes >>> 0);
  const { exports } = await WebAssembly.instantiate(module, { memory: { allocate } });
  const kernels = exports as unknown as Kernels;
  const arena = new Arena(kernels.memory, kernels.heapStart());
  return { kernels, arena };
}
