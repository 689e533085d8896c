// The marker segments that a JPEG is made of (T.81, B.1).
import { PixmillError } from "../../errors/pixmill-error.ts";
import { partCounter } from "../../image/limits.ts";
import type { Workspace } from "../../image/workspace.ts";

export const MARKER = {
  SOF0: 0xc0,
  SOF1: 0xc1,
  SOF2: 0xc2,
  DHT: 0xc4,
  RST0: 0xd0,
  SOI: 0xd8,
  EOI: 0xd9,
  SOS: 0xda,
  DQT: 0xdb,
  DRI: 0xdd,
  APP0: 0xe0,
  APP1: 0xe1,
  APP2: 0xe2,
  APP14: 0xee,
} as const;

export interface Segment {
  readonly marker: number;
  /** Where its marker starts in the file, and where its body ends. */
  readonly start: number;
  readonly end: number;
  readonly body: Uint8Array;
}

export const damaged = (cause: string): PixmillError =>
  new PixmillError("corrupt", `This JPEG is damaged: ${cause}. Get another copy of the file.`);

/** Reads headers that come after some of the picture, so that a job which takes partial pictures can do without. */
export function tolerateDamage<T>(workspace: Workspace, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(workspace.partial && error instanceof PixmillError && error.code === "corrupt")) throw error;
    workspace.warn(error.message);
    return undefined;
  }
}

export const uint16 = (bytes: Uint8Array, offset: number): number => (bytes[offset] << 8) | bytes[offset + 1];

/** A call of `indexOf` costs as much as looking at dozens of bytes, and a file may be padded with 0xFF. */
const NEARBY = 8;

function findMark(bytes: Uint8Array, offset: number): number {
  for (let at = offset; at < offset + NEARBY; at++) if (bytes[at] === 0xff) return at;
  return bytes.indexOf(0xff, offset + NEARBY);
}

/** Where the next segment starts, or the file's length. It passes over coded data, restart markers and stray bytes. */
export function findSegment(bytes: Uint8Array, offset: number): number {
  for (let at = findMark(bytes, offset); at >= 0; at = findMark(bytes, at + 1)) {
    const marker = bytes[at + 1];
    if (marker >= MARKER.SOF0 && marker < 0xff && (marker < MARKER.RST0 || marker > MARKER.SOI)) return at;
  }
  return bytes.length;
}

/** The segments from `offset` on, up to the end marker, or as far as they are whole. */
export function* segmentsFrom(bytes: Uint8Array, offset: number): Generator<Segment> {
  const count = partCounter("JPEG", "segments");
  for (let start = findSegment(bytes, offset); start < bytes.length; count()) {
    const marker = bytes[start + 1];
    const end = start + 2 + (marker === MARKER.EOI ? 0 : Math.max(2, uint16(bytes, start + 2)));
    if (end > bytes.length) return;
    yield { marker, start, end, body: bytes.subarray(start + 4, end) };
    if (marker === MARKER.EOI) return;
    start = findSegment(bytes, end);
  }
}

export const segment = (marker: number, ...parts: ArrayLike<number>[]): ArrayLike<number>[] => {
  const length = parts.reduce((sum, part) => sum + part.length, 2);
  return [[0xff, marker, length >> 8, length & 0xff], ...parts];
};
