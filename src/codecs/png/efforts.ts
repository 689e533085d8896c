export interface Effort {
  /** Filters are judged on one vector of a row in every so many. */
  readonly sampling: number;
  /** Whether matches are looked for at every byte, or only where a pixel starts. */
  readonly everyByte: boolean;
  /** These three are explained in assembly/deflate/. */
  readonly depth: number;
  readonly lazyBelow: number;
  readonly patience: number;
}

export const EFFORTS: readonly Effort[] = [
  { sampling: 12, everyByte: false, depth: 0, lazyBelow: 0, patience: 0 },
  { sampling: 8, everyByte: false, depth: 0, lazyBelow: 0, patience: 1 },
  { sampling: 5, everyByte: false, depth: 0, lazyBelow: 0, patience: 2 },
  { sampling: 4, everyByte: false, depth: 0, lazyBelow: 0, patience: 3 },
  { sampling: 2, everyByte: false, depth: 0, lazyBelow: 0, patience: 4 },
  { sampling: 2, everyByte: false, depth: 4, lazyBelow: 16, patience: 5 },
  { sampling: 1, everyByte: true, depth: 4, lazyBelow: 16, patience: 6 },
  { sampling: 1, everyByte: true, depth: 12, lazyBelow: 64, patience: 8 },
  { sampling: 1, everyByte: true, depth: 40, lazyBelow: 258, patience: 12 },
  { sampling: 1, everyByte: true, depth: 150, lazyBelow: 258, patience: 31 },
  { sampling: 1, everyByte: true, depth: 600, lazyBelow: 258, patience: 31 },
];
