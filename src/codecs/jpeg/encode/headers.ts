// The segments that describe a file's frame and scans (T.81, annex B).
import type { Size } from "../../../image/shape.ts";

const twoBytes = (value: number) => [value >> 8, value & 255];

/** The marker and length that go before a body of `length` bytes. */
const opening = (marker: number, length: number) => [0xff, marker, ...twoBytes(length + 2)];

const segment = (marker: number, body: number[]) => opening(marker, body.length).concat(body);

export const START_OF_IMAGE = [0xff, 0xd8];
export const END_OF_IMAGE = [0xff, 0xd9];

/** Version 1.01, square pixels, no thumbnail. */
export const JFIF = segment(0xe0, [0x4a, 0x46, 0x49, 0x46, 0, 1, 1, 0, 0, 1, 0, 1, 0, 0]);

/** Luma has the first table of each kind, and both chroma components share the second. */
const tableOf = (component: number) => Math.min(component, 1);

export function quantizationSegment(tables: readonly Uint8Array[]): ArrayLike<number>[] {
  return [opening(0xdb, 65 * tables.length), ...tables.flatMap((steps, slot) => [[slot], steps])];
}

export function huffmanSegment(body: Uint8Array): ArrayLike<number>[] {
  return [opening(0xc4, body.length), body];
}

/** `samplings` are each component's blocks each way in a unit. */
export function frameHeader({ width, height }: Size, samplings: readonly number[], progressive: boolean): number[] {
  const body = [8, ...twoBytes(height), ...twoBytes(width), samplings.length];
  for (const [component, sampling] of samplings.entries())
    body.push(component + 1, sampling * 0x11, tableOf(component));
  return segment(progressive ? 0xc2 : 0xc0, body);
}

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

export function scanHeader({ components, first, last, shift, refines }: Selection): number[] {
  const body = [components.length];
  for (const component of components)
    body.push(component + 1, first === 0 ? tableOf(component) * (last > 0 ? 0x11 : 0x10) : 0);
  body.push(first, last, (refines ? (shift + 1) << 4 : 0) | shift);
  return segment(0xda, body);
}
