import type { Size } from "../../../image/shape.ts";
import type { Coding } from "./stream.ts";
import type { Search } from "./transforms.ts";

export interface Effort extends Search, Omit<Coding, "cacheBits"> {
  /** Recipes are tried on one strip in this many. */
  readonly sampling: number;
  readonly triesFinestTiles: boolean;
}

const modeSet = (...modes: number[]) => modes.reduce((set, mode) => set | (1 << mode), 0);
const FEW_MODES = modeSet(1, 2, 7, 12);
const USUAL_MODES = modeSet(1, 2, 7, 9, 10, 11, 12, 13);
const ALL_MODES = 2 ** 14 - 1;

/** The entropy image is kept to about this many tiles, so small pictures get finer ones. */
const MOST_GROUP_TILES = 4096;
const groupBitsFor = ({ width, height }: Size) =>
  Math.min(Math.max(Math.ceil(Math.log2((width * height) / MOST_GROUP_TILES) / 2), 3), 6);

/** How hard each search works at an `effort` from 0 to 10. */
export function effortFor(effort: number, size: Size): Effort {
  const by = (...values: number[]) => values[effort];
  return {
    modes: effort < 2 ? FEW_MODES : effort < 4 ? USUAL_MODES : ALL_MODES,
    tileBits: by(5, 5, 4, 4, 3, 3, 3, 3, 3, 3, 3),
    triesFinestTiles: effort >= 9,
    rowStep: by(8, 8, 4, 4, 2, 2, 1, 1, 1, 1, 1),
    depth: by(1, 1, 2, 2, 4, 8, 12, 16, 32, 64, 128),
    breadth: by(2, 2, 2, 4, 4, 8, 12, 20, 40, 80, 120),
    groupRounds: by(0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 8),
    groupBits: groupBitsFor(size),
    sampling: by(32, 32, 24, 16, 16, 12, 8, 6, 4, 2, 1),
  };
}

/** Trials only have to rank recipes. */
export const QUICK_TRIAL: Partial<Effort> = {
  modes: FEW_MODES,
  tileBits: 4,
  rowStep: 4,
  depth: 1,
  breadth: 2,
  groupRounds: 0,
};
