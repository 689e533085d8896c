import { ascii, concat } from "../bytes.ts";
import { TAG_ENTRY_BYTES, TAG_TABLE } from "./parse.ts";
import { D50 } from "./stages.ts";

export const word = (value: number): number[] => [24, 16, 8, 0].map((shift) => (value >>> shift) & 255);
export const fixed = (values: readonly number[]): number[] =>
  values.flatMap((value) => word(Math.round(value * 65536)));
export const tag = (type: string, ...body: ArrayLike<number>[]): Uint8Array => concat([ascii(type), word(0), ...body]);

/** A version 2 display profile with these tags. */
export function writeProfile(space: string, connection: string, tags: Record<string, Uint8Array>): Uint8Array {
  const entries = Object.entries(tags);
  const head = new Uint8Array(TAG_TABLE + 4 + entries.length * TAG_ENTRY_BYTES);
  const parts = [head];
  let size = head.length;
  for (const [index, [signature, body]] of entries.entries()) {
    head.set([...ascii(signature), ...word(size), ...word(body.length)], TAG_TABLE + 4 + index * TAG_ENTRY_BYTES);
    parts.push(concat([body, new Uint8Array(-body.length & 3)]));
    size += body.length + (-body.length & 3);
  }
  const [version, date] = [word(0x02100000), [...word((2000 << 16) | 1), ...word(1 << 16), ...word(0)]];
  head.set(concat([word(size), word(0), version, ascii(`mntr${space}${connection}`), date, ascii("acsp")]));
  head.set(fixed(D50), 68);
  head.set(word(entries.length), TAG_TABLE);
  return concat(parts);
}

/** An RGB profile with one curve. `colorants` are the XYZ of red, green and blue, adapted to D50. */
export function writeMatrixProfile(name: string, colorants: readonly (readonly number[])[], curve: Uint8Array) {
  const [rXYZ, gXYZ, bXYZ] = colorants.map((colorant) => tag("XYZ ", fixed(colorant)));
  // The description ends with empty Unicode and Macintosh versions of itself.
  const emptyVersions = new Uint8Array(78);
  return writeProfile("RGB ", "XYZ ", {
    desc: tag("desc", word(name.length + 1), ascii(`${name}\0`), emptyVersions),
    cprt: tag("text", ascii("No copyright\0")),
    wtpt: tag("XYZ ", fixed(D50)),
    rXYZ,
    gXYZ,
    bXYZ,
    rTRC: curve,
    gTRC: curve,
    bTRC: curve,
  });
}
