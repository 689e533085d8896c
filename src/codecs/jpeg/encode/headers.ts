// The segments that describe a file's frame and scans (T.81, annex B).
import { ascii } from "../../../image/bytes.ts";
import type { Shape } from "../../../image/shape.ts";
import { MARKER, segment } from "../segments.ts";
import type { Quantization } from "./quantization.ts";
import type { Selection } from "./scripts.ts";

export type Parts = ArrayLike<number>[];

/** The start marker, and JFIF 1.01 with square pixels and no thumbnail. */
export const START: Parts = [[0xff, MARKER.SOI], ...segment(MARKER.APP0, ascii("JFIF\0"), [1, 1, 0, 0, 1, 0, 1, 0, 0])];
export const END = [0xff, MARKER.EOI];

/** Luma has the first table of each kind, and both chroma components share the second. */
export const tableOf = (component: number): number => Math.min(component, 1);

export function quantizationSegment(tables: readonly Quantization[]): Parts {
  return segment(MARKER.DQT, ...tables.flatMap(({ steps }, slot) => [[slot], steps]));
}

export function frameHeader({ width, height, layout }: Shape, components: number, progressive: boolean): Parts {
  const body = [8, height >> 8, height & 0xff, width >> 8, width & 0xff, components];
  for (let component = 0; component < components; component++) {
    body.push(component + 1, component === 0 && layout === "ycc420" ? 0x22 : 0x11, tableOf(component));
  }
  return segment(progressive ? MARKER.SOF2 : MARKER.SOF0, body);
}

export function scanHeader({ components, first, last, shift, refines }: Selection): Parts {
  // A band's tokens always name the first AC table, which its scan defines anew.
  const tableNames = first > 0 ? 0 : last > 0 ? 0x11 : 0x10;
  const body = [components.length];
  for (const component of components) body.push(component + 1, tableOf(component) * tableNames);
  body.push(first, last, (refines ? (shift + 1) << 4 : 0) | shift);
  return segment(MARKER.SOS, body);
}
