// What a profile does to a colour, as a list of stages that ends in linear sRGB.

/** From 0..1 to about 0..1. */
export type Curve = (value: number) => number;

/** Three rows, each of three weights and an offset. */
export type Matrix = readonly (readonly number[])[];

export interface Grid {
  /** Nodes along each axis, at least 2. The last axis varies fastest. */
  readonly sizes: readonly number[];
  /** Three channels and a spare for each node. */
  readonly nodes: Uint16Array;
}

export type Stage =
  | { readonly kind: "curves"; readonly curves: readonly Curve[] }
  | { readonly kind: "grid"; readonly grid: Grid }
  | { readonly kind: "matrix"; readonly matrix: Matrix }
  | { readonly kind: "lab" };

export const CHANNELS = [0, 1, 2];

export const curvesStage = (curves: readonly Curve[]): Stage => ({ kind: "curves", curves });
export const matrixStage = (matrix: Matrix): Stage => ({ kind: "matrix", matrix });

export const unchanged: Curve = (value) => value;
export const srgbToLinear: Curve = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
export const linearToSrgb: Curve = (light) => (light <= 0.0031308 ? light * 12.92 : 1.055 * light ** (1 / 2.4) - 0.055);

/** Takes NaN to 0. */
export const clampUnit = (value: number): number => (value > 0 ? Math.min(value, 1) : 0);

export function scaling(factors: readonly number[], offsets = [0, 0, 0]): Matrix {
  return CHANNELS.map((y) => [...CHANNELS.map((x) => (x === y ? factors[y] : 0)), offsets[y]]);
}

export const IDENTITY = scaling([1, 1, 1]);

/** The matrix that does `first` and then `second`. */
export function compose(first: Matrix, second: Matrix): Matrix {
  return second.map((row) =>
    row.map((weight, x) => CHANNELS.reduce((sum, i) => sum + row[i] * first[i][x], x === 3 ? weight : 0)),
  );
}

/** The white of the profile connection space. */
export const D50 = [0.9642, 1, 0.8249];

/** From XYZ under D50, by Bradford's adaptation. */
export const XYZ_TO_SRGB: Matrix = [
  [3.134186, -1.617209, -0.490694, 0],
  [-0.978749, 1.91613, 0.033433, 0],
  [0.071964, -0.228994, 1.405754, 0],
];

/** From L*, a* and b* to XYZ. */
export const LAB_TO_XYZ: Stage[] = [
  matrixStage([
    [1 / 116, 1 / 500, 0, 16 / 116],
    [1 / 116, 0, 0, 16 / 116],
    [1 / 116, 0, -1 / 200, 16 / 116],
  ]),
  { kind: "lab" },
  matrixStage(scaling(D50)),
];

const LEVELS = Array.from({ length: 256 }, (_, level) => level / 255);

function doesNothing(stage: Stage): boolean {
  const isStraight = (curve: Curve) => LEVELS.every((level) => Math.abs(curve(level) - level) < 2 / 65535);
  return stage.kind === "curves" && stage.curves.every(isStraight);
}

/** The same stages, less those that do nothing, and with neighbouring matrices made one. */
export function simplify(stages: readonly Stage[]): Stage[] {
  const kept: Stage[] = [];
  for (const stage of stages) {
    const last = kept.at(-1);
    if (stage.kind === "matrix" && last?.kind === "matrix") {
      kept[kept.length - 1] = matrixStage(compose(last.matrix, stage.matrix));
    } else if (!doesNothing(stage)) kept.push(stage);
  }
  return kept;
}

/** Profiles of sRGB differ this much in how they round its primaries. The nearest other spaces are ten times as far. */
const PRIMARY_TOLERANCE = 0.004;

/** Whether simplified stages are sRGB's own: its primaries, and its curve to within a level. */
export function describesSrgb([first, second, ...rest]: readonly Stage[]): boolean {
  if (first.kind !== "curves" || second?.kind !== "matrix" || rest.length) return false;
  const follows = (curve: Curve) =>
    LEVELS.every((level) => {
      const light = curve(level);
      return light > srgbToLinear(level - 1 / 255) && light < srgbToLinear(level + 1 / 255);
    });
  const isIdentity = second.matrix.every((row, y) =>
    row.every((weight, x) => Math.abs(weight - IDENTITY[y][x]) < PRIMARY_TOLERANCE),
  );
  return isIdentity && first.curves.every(follows);
}
