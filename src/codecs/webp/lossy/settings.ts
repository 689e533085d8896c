// What `quality` and `effort` mean to the encoder.

/** Qualities, each with the quantiser step that scores as well on photographs as libwebp does at that quality. */
const STEPS = [
  [1, 160],
  [10, 95],
  [35, 53],
  [55, 39],
  [75, 29],
  [80, 22.7],
  [88, 13.5],
  [95, 6],
  [100, 3],
];

export function stepFor(quality: number): number {
  const below = STEPS.findLastIndex(([known]) => known <= quality && known < 100);
  const [[low, lowStep], [high, highStep]] = STEPS.slice(below);
  return lowStep * (highStep / lowStep) ** ((quality - low) / (high - low));
}

/**
 * How many modes are coded in full for a subblock (with none, macroblocks are never split) and for a whole plane,
 * how many times the best estimate a mode's may be and still be tried, and whether levels go through the trellis.
 */
type Search = readonly [subblockTries: number, wholeTries: number, margin: number, usesTrellis: boolean];

const SEARCHES: readonly Search[] = [
  [0, 1, 1, false],
  [1, 1, 1, false],
  [1, 1, 1, true],
  [2, 1, 1.06, true],
  [2, 1, 1.15, true],
  [2, 2, 1.3, true],
  [3, 2, 1.4, true],
  [4, 2, 1.6, true],
  [5, 3, 2, true],
  [7, 4, 3, true],
  [10, 4, 100, true],
];

export const searchFor = (effort: number): Search => SEARCHES[effort];
