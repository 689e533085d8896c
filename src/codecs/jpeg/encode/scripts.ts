// The ways in which a picture's levels may be divided among scans.
import type { Encoding } from "../../codec.ts";

/** What a scan holds. */
export interface Selection {
  readonly components: readonly number[];
  /** The first and last places in zigzag order. */
  readonly first: number;
  readonly last: number;
  /** How many low bits are left for later scans. */
  readonly shift: number;
  /** Whether it adds one bit to what earlier scans sent. */
  readonly refines: boolean;
}

/** One scan, all of some scripts, or whichever of them comes out smallest. */
export type Script<Scan> = { scan: Scan } | { all: Script<Scan>[] } | { any: Script<Scan>[] };

function scan(components: number[], first: number, last: number, shift = 0, refines = false): Script<Selection> {
  return { scan: { components, first, last, shift, refines } };
}

/** A component's AC levels, in bands that start at these places. */
function bands(component: number, starts: number[], shift: number): Script<Selection> {
  return { all: starts.map((first, band) => scan([component], first, (starts[band + 1] ?? 64) - 1, shift)) };
}

/** Any of the splits, with up to `mostShift` low bits left for scans of their own. */
function acLevels(component: number, splits: number[][], mostShift: number, shift = 0): Script<Selection> {
  const any = splits.map((starts) => bands(component, starts, shift));
  if (shift < mostShift) {
    any.push({ all: [acLevels(component, splits, mostShift, shift + 1), scan([component], 1, 63, shift, true)] });
  }
  return { any };
}

/** From this effort on, a file is progressive if that is smaller, unless the user said which it is to be. */
const PROGRESSIVE_EFFORT = 7;
/** From this effort on, many progressive scripts are coded side by side. */
const SEARCH_EFFORT = 9;

/** Where a component's bands start. The first is the one that suits most pictures. */
const LUMA_SPLITS = [
  [1, 3],
  [1, 3, 10],
];
const CHROMA_SPLITS = [[1], [1, 3]];

export function scriptFor(components: number[], { progressive, effort }: Encoding): Script<Selection> {
  const baseline = scan(components, 0, 63);
  if (!(progressive ?? effort >= PROGRESSIVE_EFFORT)) return baseline;
  const ac = components.map((component) => {
    const [splits, mostShift] = component === 0 ? [LUMA_SPLITS, 2] : [CHROMA_SPLITS, 0];
    return effort >= SEARCH_EFFORT ? acLevels(component, splits, mostShift) : bands(component, splits[0], 0);
  });
  const all = [scan(components, 0, 0), ...ac];
  return progressive ? { all } : { any: [baseline, { all }] };
}
