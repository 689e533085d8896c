// The tables that a file defines before its scans, and may change between them (T.81, B.2.4).
import { damaged, MARKER, type Segment, uint16 } from "./segments.ts";

/** Each is kept as the file has it. */
export interface Tables {
  /** By number: 64 bytes, or 128 for 16-bit quantizers. */
  readonly quantizers: Readonly<Record<number, Uint8Array | undefined>>;
  /** By number, plus `AC` for an AC table: 16 counts, and then the symbols. */
  readonly huffman: Readonly<Record<number, Uint8Array | undefined>>;
  /** MCUs between restart markers, or 0. */
  readonly restartInterval: number;
}

export const AC = 16;

const DC_SYMBOLS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];

/** In the standard's AC tables, the symbols with the longest codes come in order. */
function acTable(counts: number[], commonest: number[]): Uint8Array {
  const all = Array.from({ length: 160 }, (_, i) => Math.floor(i / 10) * 16 + (i % 10) + 1);
  return Uint8Array.from([...counts, ...new Set([...commonest, ...all])]);
}

/** Frames of Motion JPEG leave out their Huffman tables, and mean those of K.3. */
// biome-ignore format: tables
const standardTables = (): Tables["huffman"] => ({
  0: Uint8Array.of(0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, ...DC_SYMBOLS),
  1: Uint8Array.of(0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, ...DC_SYMBOLS),
  [AC]: acTable([0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125], [
    0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13, 0x51, 0x61, 0x07, 0x22, 0x71, 0x14,
    0x32, 0x81, 0x91, 0xa1, 0x08, 0x23, 0x42, 0xb1, 0xc1, 0x15, 0x52, 0xd1, 0xf0, 0x24, 0x33, 0x62, 0x72, 0x82,
  ]),
  [AC + 1]: acTable([0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119], [
    0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07, 0x61, 0x71, 0x13, 0x22, 0x32,
    0x81, 0x08, 0x14, 0x42, 0x91, 0xa1, 0xb1, 0xc1, 0x09, 0x23, 0x33, 0x52, 0xf0, 0x15, 0x62, 0x72, 0xd1, 0x0a, 0x16,
    0x24, 0x34, 0xe1, 0x25, 0xf1,
  ]),
});

export const NO_TABLES: Tables = { quantizers: {}, huffman: {}, restartInterval: 0 };

/** A Huffman table, checked only now because files may define faulty ones that they never use. */
export function huffmanTable(tables: Tables, number: number): Uint8Array {
  const table = tables.huffman[number] ?? standardTables()[number];
  if (!table) throw damaged("a Huffman table is missing");
  let free = 1;
  for (let length = 0; length < 16 && free >= 0; length++) free = 2 * free - table[length];
  if (free < 0 || table.length > 16 + 256) throw damaged("a Huffman table has too many codes");
  return table;
}

/** Adds the tables in a segment's body, each of which follows a byte that names it. */
function define(
  tables: Tables["huffman"],
  body: Uint8Array,
  mask: number,
  lengthAt: (offset: number) => number,
): Tables["huffman"] {
  const defined = { ...tables };
  // Fewer bytes than the shortest table are padding.
  for (let at = 0; at + 16 < body.length;) {
    const end = at + 1 + lengthAt(at);
    if (end > body.length) throw damaged("a table is longer than its segment");
    defined[body[at] & mask] = body.subarray(at + 1, end);
    at = end;
  }
  return defined;
}

/** The tables in force after this segment. */
export function afterSegment(tables: Tables, { marker, body }: Segment): Tables {
  if (marker === MARKER.DRI) return { ...tables, restartInterval: uint16(body, 0) };
  if (marker === MARKER.DQT) {
    return { ...tables, quantizers: define(tables.quantizers, body, 0x0f, (at) => (body[at] >> 4 ? 128 : 64)) };
  }
  if (marker !== MARKER.DHT) return tables;
  const lengthAt = (at: number) => body.subarray(at + 1, at + 17).reduce((sum, count) => sum + count, 16);
  return { ...tables, huffman: define(tables.huffman, body, 0x1f, lengthAt) };
}
