export interface Effort {
  /** Filters are judged on one vector of a row in every so many. */
  readonly sampling: number;
  /** These three are explained in assembly/deflate/. */
  readonly depth: number;
  readonly lazyBelow: number;
  readonly patience: number;
}

export const EFFORTS: readonly Effort[] = [
  { sampling: 12, depth: 0, lazyBelow: 0, patience: 0 },
  { sampling: 8, depth: 0, lazyBelow: 0, patience: 1 },
  { sampling: 5, depth: 0, lazyBelow: 0, patience: 2 },
  { sampling: 4, depth: 0, lazyBelow: 0, patience: 3 },
  { sampling: 2, depth: 0, lazyBelow: 0, patience: 4 },
  { sampling: 2, depth: 2, lazyBelow: 8, patience: 5 },
  { sampling: 1, depth: 4, lazyBelow: 16, patience: 6 },
  { sampling: 1, depth: 8, lazyBelow: 64, patience: 8 },
  { sampling: 1, depth: 16, lazyBelow: 258, patience: 12 },
  { sampling: 1, depth: 32, lazyBelow: 258, patience: 31 },
  { sampling: 1, depth: 80, lazyBelow: 258, patience: 31 },
];
