// Turns a profile's stages into the kernels' tables, once for each profile.
import { ENTRY_BYTES, TONE_STEPS } from "../../../assembly/color/constants.ts";
import { CHANNELS, type Curve, type Grid, IDENTITY, type Matrix, type Stage, unchanged } from "./stages.ts";

export const ENTRY_WORDS = ENTRY_BYTES / 4;
const NODE_BYTES = 8;

interface Program {
  /** The first curves, and the matrix or the grid that follows them, by 8-bit value. */
  readonly tables: Float32Array;
  readonly grid?: Grid;
  readonly rest: readonly { kind: Stage["kind"]; numbers: Float32Array }[];
}

function matrixTables(curves: readonly Curve[], matrix: Matrix): Float32Array {
  const tables = new Float32Array(3 * 256 * ENTRY_WORDS);
  for (let entry = 0; entry < 3 * 256; entry++) {
    const channel = entry >> 8;
    const light = curves[channel]((entry & 255) / 255);
    for (const y of CHANNELS) tables[entry * ENTRY_WORDS + y] = matrix[y][channel] * light + matrix[y][3] / 3;
  }
  return tables;
}

/** Laid out as `interpolateGrid` describes. */
function gridTables(curves: readonly Curve[], { sizes }: Grid): Float32Array {
  const tables = new Float32Array(sizes.length * 256 * ENTRY_WORDS);
  const words = new Uint32Array(tables.buffer);
  for (let axis = sizes.length - 1, stride = NODE_BYTES; axis >= 0; stride *= sizes[axis--]) {
    for (let value = 0; value < 256; value++) {
      const position = curves[axis](value / 255) * (sizes[axis] - 1);
      const index = Math.min(Math.floor(position), sizes[axis] - 2);
      const entry = (axis * 256 + value) * ENTRY_WORDS;
      words[entry] = stride;
      tables[entry + 1] = position - index;
      words[entry + 2] = index * stride;
    }
  }
  return tables;
}

export function numbersOf(stage: Stage): Float32Array {
  if (stage.kind === "matrix") return new Float32Array(16).map((_, i) => stage.matrix[i % 4]?.[i >> 2] ?? 0);
  if (stage.kind !== "curves") return new Float32Array();
  const points = TONE_STEPS + 2;
  const sample = (i: number) => stage.curves[Math.floor(i / points)](Math.min((i % points) / TONE_STEPS, 1));
  return new Float32Array(3 * points).map((_, i) => sample(i));
}

function compile(stages: readonly Stage[]): Program {
  const rest = [...stages];
  const take = <Kind extends Stage["kind"]>(kind: Kind) =>
    rest[0]?.kind === kind ? (rest.shift() as Extract<Stage, { kind: Kind }>) : undefined;
  const curves = take("curves")?.curves ?? Array<Curve>(4).fill(unchanged);
  const grid = take("grid")?.grid;
  const tables = grid ? gridTables(curves, grid) : matrixTables(curves, take("matrix")?.matrix ?? IDENTITY);
  return { tables, grid, rest: rest.map((stage) => ({ kind: stage.kind, numbers: numbersOf(stage) })) };
}

const programs = new WeakMap<readonly Stage[], Program>();

export function programOf(stages: readonly Stage[]): Program {
  const program = programs.get(stages) ?? compile(stages);
  programs.set(stages, program);
  return program;
}
