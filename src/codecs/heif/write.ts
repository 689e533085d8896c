// Writes a HEIF file from its items. Their numbers must fit in 16 bits, and their properties' in 7.
import { ascii, concat } from "../../image/bytes.ts";
import { word } from "../../image/icc/write.ts";
import type { Metadata } from "../codec.ts";
import { bodyOf, readBoxes, writeBox } from "./boxes.ts";
import { readHeifItems } from "./header.ts";
import { dataOf, type Item, lengthOf, type Reference } from "./items.ts";

const BOX_HEAD = 8;
const ESSENTIAL = 0x80;
/** In `iloc`: offsets and lengths take four bytes, and there is no base. */
const FIELD_SIZES = [0x44, 0];

const short = (value: number) => word(value).slice(2);
const fullBox = (type: string, version: number, ...body: ArrayLike<number>[]) =>
  writeBox(type, [version, 0, 0, 0], ...body);

function writeProperties(items: readonly Item[]): Uint8Array {
  let index = 0;
  const links = items.map(({ id, properties }) => [
    ...short(id),
    properties.length,
    ...properties.map(({ essential }) => ++index | (essential ? ESSENTIAL : 0)),
  ]);
  const boxes = items.flatMap(({ properties }) => properties.map(({ type, body }) => writeBox(type, body)));
  return writeBox("iprp", writeBox("ipco", ...boxes), fullBox("ipma", 0, word(items.length), ...links));
}

/** The items' data follow one another from `start`. */
function writeMeta(items: readonly Item[], references: readonly Reference[], start: number) {
  let end = start;
  const locations = items.map((item) => {
    const length = lengthOf(item);
    end += length;
    return [...short(item.id), ...short(0), ...short(1), ...word(end - length), ...word(length)];
  });
  const entries = items.map(({ id, type }) => fullBox("infe", 2, short(id), short(0), ascii(`${type}\0`)));
  const links = references.map(({ type, from, to }) => writeBox(type, ...[from, to.length, ...to].map(short)));
  return fullBox(
    "meta",
    0,
    fullBox("hdlr", 0, word(0), ascii("pict"), new Uint8Array(13)),
    fullBox("pitm", 0, short(items[0].id)),
    fullBox("iloc", 0, FIELD_SIZES, short(items.length), ...locations),
    fullBox("iinf", 0, short(items.length), ...entries),
    links.length ? fullBox("iref", 0, ...links) : [],
    writeProperties(items.filter(({ properties }) => properties.length)),
  );
}

/** `brands` is the body of the `ftyp` box. The first item is the primary one. */
export function writeHeif(brands: Uint8Array, items: readonly Item[], references: readonly Reference[]): Uint8Array {
  const ftyp = writeBox("ftyp", brands);
  const start = ftyp.length + writeMeta(items, references, 0).length + BOX_HEAD;
  return concat([ftyp, writeMeta(items, references, start), writeBox("mdat", ...items.map(dataOf))]);
}

/** Takes apart a file that has no metadata, and writes it again with some. */
export function addMetadata(file: Uint8Array, { exif, icc }: Metadata): Uint8Array {
  const parsed = readHeifItems(file);
  const { primary } = parsed;
  const [items, references] = [[...new Set([primary, ...parsed.items.values()])], [...parsed.references]];
  if (icc) primary.properties.unshift({ type: "colr", body: concat([ascii("prof"), icc]), essential: false });
  if (exif) {
    const id = Math.max(...parsed.items.keys()) + 1;
    items.push({ id, type: "Exif", properties: [], extents: [new Uint8Array(4), exif] });
    references.push({ type: "cdsc", from: id, to: [primary.id] });
  }
  return writeHeif(bodyOf(readBoxes(file), "ftyp") as Uint8Array, items, references);
}
