// RIFF chunks (RFC 9649, 2.3): four letters, a length, and data padded to an even length.
import { dataView } from "../../image/bytes.ts";

export const CHUNK_HEADER_BYTES = 8;
const PADDING = new Uint8Array(1);

/** The bits of a VP8X chunk's first byte. */
export const HAS = { animation: 0x02, exif: 0x08, alpha: 0x10, icc: 0x20 } as const;
/** The bits of an ANMF chunk's last field. */
export const DISPOSE = 1;
export const NO_BLEND = 2;

export interface Chunk {
  readonly name: string;
  readonly data: Uint8Array;
  /** Whether its length runs past the bytes that there are. */
  readonly cut: boolean;
}

export function* readChunks(bytes: Uint8Array): Generator<Chunk> {
  const view = dataView(bytes);
  for (let start = CHUNK_HEADER_BYTES; start <= bytes.length;) {
    const name = String.fromCharCode(bytes[start - 8], bytes[start - 7], bytes[start - 6], bytes[start - 5]);
    const end = start + view.getUint32(start - 4, true);
    yield { name, data: bytes.subarray(start, end), cut: end > bytes.length };
    start = end + (end % 2) + CHUNK_HEADER_BYTES;
  }
}

/** Bytes that are yet to be joined. */
export type Parts = readonly ArrayLike<number>[];

/** Writes values one after another, each in so many bytes. */
export function littleEndian(bytes: number, ...values: number[]): Uint8Array {
  const fields = new Uint8Array(bytes * values.length);
  for (let i = 0; i < fields.length; i++) fields[i] = values[Math.floor(i / bytes)] >> (8 * (i % bytes));
  return fields;
}

export const read24 = (bytes: Uint8Array, at: number): number =>
  bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);

export function chunk(name: string, parts: Parts): Parts {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const letters =
    name.charCodeAt(0) | (name.charCodeAt(1) << 8) | (name.charCodeAt(2) << 16) | (name.charCodeAt(3) << 24);
  const header = littleEndian(4, letters, length);
  return length % 2 ? [header, ...parts, PADDING] : [header, ...parts];
}
