// Runs a profile's stages on rows.
import { ENTRY_BYTES, LINEAR_STEPS } from "../../../assembly/color/constants.ts";
import type { Arena } from "../../wasm/arena.ts";
import type { Instance } from "../../wasm/kernels.ts";
import { ENTRY_WORDS, numbersOf, programOf } from "./program.ts";
import { CHANNELS, matrixStage, type Stage, scaling, srgbToLinear } from "./stages.ts";

/** Converts a row of RGBA. For CMYK its three colours are the first three inks, and `black` is a row of the fourth. */
export type RowConverter = (to: number, from: number, black: number) => void;

/** Luminance from linear sRGB, under D50. */
const LUMINANCE = [0.2225, 0.7169, 0.0606];
/** A darkest colour under this is black already, and one over that (L* of 50) is not meant as black. */
const [BLACK, NOT_BLACK] = [0.0002, 0.184];

let codes: Uint8Array | undefined;

/** The 8-bit code for each step of linear light. */
function srgbCodes(): Uint8Array {
  const table = new Uint8Array(LINEAR_STEPS + 1);
  const firstStep = (code: number) => Math.ceil(srgbToLinear((code - 0.5) / 255) * LINEAR_STEPS);
  for (let code = 1; code < 256; code++) table.fill(code, firstStep(code), firstStep(code + 1));
  return table;
}

function invertChannel(arena: Arena, tables: number, channel: number): void {
  const table = arena.view(Uint32Array, tables + channel * 256 * ENTRY_BYTES, 256 * ENTRY_WORDS);
  const upright = table.slice();
  for (let i = 0; i < table.length; i++) table[i] = upright[i ^ (255 * ENTRY_WORDS)];
}

/** Black point compensation (ISO 18619). No ink is truly black, and without this prints look washed out on a screen. */
function compensation(darkest: Float32Array, isInk: boolean): Stage | undefined {
  // Some RGB profiles code other axes, and their zero is no black: it has a channel under 0.
  const light = isInk ? CHANNELS.reduce((sum, i) => sum + LUMINANCE[i] * darkest[i], 0) : Math.min(...darkest);
  if (!(light > BLACK && light < NOT_BLACK)) return;
  const gain = 1 / (1 - light);
  return matrixStage(scaling(Array(3).fill(gain), Array(3).fill(1 - gain)));
}

/** In the `inverted` channels, 255 stands for the profile's 0. */
export function createConverter(
  { arena, kernels }: Instance,
  stages: readonly Stage[],
  width: number,
  inverted: readonly number[] = [],
): RowConverter {
  const program = programOf(stages);
  const tables = arena.copyOf(program.tables);
  const grid = program.grid && arena.copyOf(program.grid.nodes);
  const rest = program.rest.map(({ kind, numbers }) => ({ kind, numbers: arena.copyOf(numbers) }));
  const colors = arena.allocate(width * 16);

  function toLight(from: number, black: number, count: number): void {
    if (grid) kernels.interpolateGrid(colors, from, black, count, tables, grid);
    else kernels.sumChannels(colors, from, count, tables);
    for (const { kind, numbers } of rest) {
      if (kind === "curves") kernels.applyCurves(colors, count, numbers);
      else if (kind === "matrix") kernels.applyMatrix(colors, count, numbers);
      else kernels.undoLabCurve(colors, count);
    }
  }

  const isInk = program.grid?.sizes.length === 4;
  const darkest = arena.copyOf(new Uint8Array(4).fill(isInk ? 255 : 0));
  toLight(darkest, isInk ? darkest : 0, 1);
  const lift = compensation(arena.view(Float32Array, colors, 3), isInk);
  if (lift) rest.push({ kind: lift.kind, numbers: arena.copyOf(numbersOf(lift)) });
  for (const channel of inverted) invertChannel(arena, tables, channel);

  codes ??= srgbCodes();
  const codeTable = arena.copyOf(codes);
  return (to, from, black) => {
    toLight(from, black, width);
    kernels.encodeSrgb(to, colors, from, width, codeTable);
  };
}
