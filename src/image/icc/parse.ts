// An ICC profile's header and tags (ICC.1:2022, sections 7 to 9).
import { dataView, hasText } from "../bytes.ts";
import { readCurve, readFixed } from "./curves.ts";
import {
  CHANNELS,
  curvesStage,
  describesSrgb,
  IDENTITY,
  LAB_TO_XYZ,
  matrixStage,
  type Stage,
  scaling,
  simplify,
  XYZ_TO_SRGB,
} from "./stages.ts";
import { readTable } from "./tables.ts";

export type Space = "rgb" | "gray" | "cmyk";

export interface Profile {
  /** What it calls itself, or "" if it does not say. */
  readonly name: string;
  /** Absent if the profile is damaged, or is for some other kind of colour. */
  readonly space?: Space;
  /** Whether it means what no profile would mean, whatever its name. */
  readonly isSrgb: boolean;
  /** Shared between jobs: copy them, never transfer them. */
  readonly bytes: Uint8Array;
  /** From its colours to linear sRGB. Grey goes in as three equal channels. */
  readonly stages: readonly Stage[];
}

export const TAG_TABLE = 128;
export const TAG_ENTRY_BYTES = 12;
const SPACES = { "RGB ": "rgb", GRAY: "gray", CMYK: "cmyk" } as const;
const MOST_TAGS = 1000;
const MOST_NAME_BYTES = 512;

function findTag(icc: Uint8Array, signature: string): Uint8Array | undefined {
  const view = dataView(icc);
  const count = Math.min(view.getUint32(TAG_TABLE), MOST_TAGS);
  for (let i = 0, entry = TAG_TABLE + 4; i < count; i++, entry += TAG_ENTRY_BYTES) {
    if (!hasText(icc, entry, signature)) continue;
    const start = view.getUint32(entry + 4);
    return icc.subarray(start, start + view.getUint32(entry + 8));
  }
}

function requireTag(icc: Uint8Array, signature: string): Uint8Array {
  const tag = findTag(icc, signature);
  if (!tag) throw new RangeError(`There is no ${signature} tag.`);
  return tag;
}

/** Version 2 has ASCII; version 4 has UTF-16 in several languages, of which this takes the first. */
function readName(icc: Uint8Array): string {
  const tag = requireTag(icc, "desc");
  const view = dataView(tag);
  const isWide = hasText(tag, 0, "mluc");
  const [start, length] = isWide ? [view.getUint32(24), view.getUint32(20)] : [12, view.getUint32(8)];
  const bytes = tag.subarray(start, start + Math.min(length, MOST_NAME_BYTES));
  const codes = isWide ? Array.from({ length: bytes.length >> 1 }, (_, i) => view.getUint16(start + 2 * i)) : bytes;
  return String.fromCharCode(...codes)
    .split("\0")[0]
    .trim();
}

function readGray(icc: Uint8Array, isLab: boolean): Stage[] {
  const { curve } = readCurve(requireTag(icc, "kTRC"));
  const fromLightness = [matrixStage(scaling([100, 0, 0])), ...LAB_TO_XYZ, matrixStage(XYZ_TO_SRGB)];
  return [curvesStage([curve, curve, curve]), ...(isLab ? fromLightness : [matrixStage(IDENTITY)])];
}

function readPrimaries(icc: Uint8Array): Stage[] {
  const curves = ["rTRC", "gTRC", "bTRC"].map((name) => readCurve(requireTag(icc, name)).curve);
  const columns = ["rXYZ", "gXYZ", "bXYZ"].map((name) => readFixed(requireTag(icc, name), 8, 3));
  if (columns.some((column) => column.every((value) => value === 0))) throw new RangeError("A primary is missing.");
  return [curvesStage(curves), matrixStage(CHANNELS.map((y) => [...columns.map((column) => column[y]), 0]))];
}

function readStages(icc: Uint8Array, space: Space): Stage[] {
  const isLab = hasText(icc, 20, "Lab ");
  if (!hasText(icc, 36, "acsp") || !(isLab || hasText(icc, 20, "XYZ "))) throw new RangeError("The header is wrong.");
  if (space === "gray") return readGray(icc, isLab);
  // As in browsers: the perceptual table, or else the colorimetric one, or else the matrix.
  const table = findTag(icc, "A2B0") ?? findTag(icc, "A2B1");
  if (!table && space === "cmyk") throw new RangeError("There is no table.");
  const toXyz = table ? readTable(table, space === "cmyk" ? 4 : 3, isLab) : readPrimaries(icc);
  return [...toXyz, matrixStage(XYZ_TO_SRGB)];
}

/** Readers throw `RangeError` on damage, as `DataView` does. */
function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

export function parseProfile(bytes: Uint8Array): Profile {
  const name = unlessDamaged(() => readName(bytes)) ?? "";
  const space = Object.entries(SPACES).find(([signature]) => hasText(bytes, 16, signature))?.[1];
  const stages = space && unlessDamaged(() => simplify(readStages(bytes, space)));
  if (!stages) return { name, isSrgb: false, bytes, stages: [] };
  return { name, space, isSrgb: describesSrgb(stages), bytes, stages };
}
