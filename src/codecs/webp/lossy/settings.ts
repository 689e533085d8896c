// What `quality` and `effort` mean to the encoder.

/** Qualities, and the quantiser step that looks as good as libwebp at each. */
const STEPS = [
  [1, 130],
  [10, 75],
  [35, 44],
  [55, 33],
  [75, 24],
  [80, 19],
  [88, 12],
  [95, 6.5],
  [100, 3],
];

export function stepFor(quality: number): number {
  const above = Math.max(
    1,
    STEPS.findIndex(([known]) => known >= quality),
  );
  const [[low, lowStep], [high, highStep]] = STEPS.slice(above - 1);
  return lowStep * (highStep / lowStep) ** ((quality - low) / (high - low));
}

export function searchFor(
  effort: number,
): [subblockTries: number, wholeTries: number, margin: number, usesTrellis: boolean] {
  return [Math.ceil(effort / 3), Math.max(1, Math.ceil(effort / 5)), 1.25, effort > 1];
}
