// A PNG is a signature and then chunks: a length, a type, the data, and a CRC of the type and data (PNG, 5).
import { ascii, concat, dataView } from "../../image/bytes.ts";
import type { Workspace } from "../../image/workspace.ts";

export const SIGNATURE = "\x89PNG\r\n\x1a\n";
/** A chunk's bytes before its data, and after. */
export const HEAD = 8;
export const TAIL = 4;

export interface Chunk {
  readonly type: string;
  /** Where the whole chunk lies in the file. `end` is past the file's own if that is cut short. */
  readonly start: number;
  readonly end: number;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  return remainder;
});

/** For headers, which are read without WebAssembly. */
export function crcOf(bytes: Uint8Array): number {
  let remainder = -1;
  for (let i = 0; i < bytes.length; i++) remainder = CRC_TABLE[(remainder ^ bytes[i]) & 255] ^ (remainder >>> 8);
  return ~remainder;
}

/** For image data: gives the function that carries a CRC on over bytes in the arena. */
export function createCrc({ arena, kernels }: Workspace): (crc: number, pointer: number, length: number) => number {
  const state = kernels.createCrc();
  arena.view(Int32Array, state, 256).set(CRC_TABLE);
  return (crc, pointer, length) => kernels.updateCrc(state, crc, pointer, length);
}

export function* chunksOf(file: Uint8Array, start = SIGNATURE.length, stop = file.length): Generator<Chunk, undefined> {
  const view = dataView(file);
  while (start + HEAD <= Math.min(stop, file.length)) {
    const type = String.fromCharCode(file[start + 4], file[start + 5], file[start + 6], file[start + 7]);
    const end = start + HEAD + view.getUint32(start) + TAIL;
    yield { type, start, end };
    start = end;
  }
}

export const dataOf = (file: Uint8Array, { start, end }: Chunk): Uint8Array => file.subarray(start + HEAD, end - TAIL);

export const statedCrc = (file: Uint8Array, { end }: Chunk): number =>
  (file[end - 4] << 24) | (file[end - 3] << 16) | (file[end - 2] << 8) | file[end - 1];

export const isIntact = (file: Uint8Array, chunk: Chunk): boolean =>
  crcOf(file.subarray(chunk.start + 4, chunk.end - TAIL)) === statedCrc(file, chunk);

export const bigEndian = (value: number): number[] => [value >>> 24, value >>> 16, value >>> 8, value];

export function writeChunk(type: string, ...data: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
  const body = concat([ascii(type), ...data]);
  return concat([bigEndian(body.length - 4), body, bigEndian(crcOf(body))]);
}
