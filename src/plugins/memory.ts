// What a library is expected to hold, and what it may.
import type { Limits } from "../image/limits.ts";
import type { Size } from "../image/shape.ts";

/** A heap starts at this size. */
const BASE = 17 * 2 ** 20;
/** Estimates are of usual files. One that takes this many times as much has lied about its size. */
const MARGIN = 3;

/** The file is copied to the library's thread, and into its heap. */
export const decodingMemory = (file: Uint8Array, { width, height }: Size, perPixel: number): number =>
  BASE + 2 * file.length + width * height * perPixel;

export const heapAllowance = (expected: number, limits: Limits): number => Math.min(expected * MARGIN, limits.memory);
