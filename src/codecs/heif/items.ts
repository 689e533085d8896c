// The items in a HEIF file's `meta` box: pictures, tiles and metadata (ISO/IEC 23008-12, sections 6 and 9).
import { concat } from "../../image/bytes.ts";
import { type Box, bodyOf, cutShort, Fields, MOST_ENTRIES, readBoxes } from "./boxes.ts";

export interface Property extends Box {
  readonly essential: boolean;
}

export interface Item {
  readonly id: number;
  readonly type: string;
  /** In the order that they apply. */
  readonly properties: Property[];
  /** Its data, in pieces. */
  readonly extents: Uint8Array[];
}

export interface Reference {
  readonly type: string;
  readonly from: number;
  readonly to: readonly number[];
}

export interface Items {
  readonly primary: Item;
  readonly items: ReadonlyMap<number, Item>;
  readonly references: readonly Reference[];
}

type ItemMap = Map<number, Item>;

/** Entries can be written in no bytes at all, so their total is bounded apart from the file's length. */
const MOST_LINKS = 4 * MOST_ENTRIES;

function fieldsOf(body: Uint8Array | undefined) {
  if (!body) throw new RangeError("A box is missing.");
  const fields = new Fields(body);
  return { fields, ...fields.head() };
}

function counter(): () => void {
  let count = 0;
  return () => {
    if (++count > MOST_LINKS) throw new RangeError("It has too many parts.");
  };
}

function readTypes(iinf: Uint8Array | undefined): ItemMap {
  const { fields: list, version } = fieldsOf(iinf);
  list.uint(version ? 4 : 2);
  const items: ItemMap = new Map();
  for (const { body } of readBoxes(list.rest())) {
    const { fields, version } = fieldsOf(body);
    const [id, _protection, type] = [fields.uint(version > 2 ? 4 : 2), fields.uint(2), fields.name()];
    items.set(id, { id, type, properties: [], extents: [] });
  }
  return items;
}

/** `places` are what offsets count from, by "construction method". */
function readLocations(items: ItemMap, iloc: Uint8Array | undefined, places: (Uint8Array | undefined)[]): void {
  const { fields, version } = fieldsOf(iloc);
  const sizes = fields.uint(2);
  const [offsetBytes, lengthBytes, baseBytes, indexBytes] = [12, 8, 4, 0].map((shift) => (sizes >> shift) & 15);
  const idBytes = version < 2 ? 2 : 4;
  const count = counter();
  fields.list(idBytes, () => {
    const item = items.get(fields.uint(idBytes));
    const place = places[version ? fields.uint(2) & 15 : 0];
    const [elsewhere, base] = [fields.uint(2), fields.uint(baseBytes)];
    fields.list(2, () => {
      count();
      fields.uint(version ? indexBytes : 0);
      const [start, length] = [base + fields.uint(offsetBytes), fields.uint(lengthBytes)];
      if (!place || elsewhere) return;
      if (start + length > place.length) throw cutShort();
      item?.extents.push(place.subarray(start, length ? start + length : undefined));
    });
  });
}

function readProperties(items: ItemMap, iprp: Uint8Array | undefined): void {
  const boxes = readBoxes(iprp);
  const properties = readBoxes(bodyOf(boxes, "ipco"));
  const count = counter();
  for (const { body } of boxes.filter(({ type }) => type === "ipma")) {
    const { fields, version, flags } = fieldsOf(body);
    const [linkBytes, essentialBit] = flags & 1 ? [2, 0x8000] : [1, 0x80];
    fields.list(4, () => {
      const item = items.get(fields.uint(version ? 4 : 2));
      fields.list(1, () => {
        count();
        const link = fields.uint(linkBytes);
        const property = properties[(link % essentialBit) - 1];
        if (property) item?.properties.push({ ...property, essential: link >= essentialBit });
      });
    });
  }
}

function readReferences(iref: Uint8Array | undefined): Reference[] {
  if (!iref) return [];
  const { fields: list, version } = fieldsOf(iref);
  const idBytes = version ? 4 : 2;
  const count = counter();
  return readBoxes(list.rest()).map(({ type, body }) => {
    const fields = new Fields(body);
    const readId = () => {
      count();
      return fields.uint(idBytes);
    };
    return { type, from: readId(), to: fields.list(2, readId) };
  });
}

export function readItems(file: Uint8Array, meta: Uint8Array): Items {
  const boxes = readBoxes(meta.subarray(4));
  const items = readTypes(bodyOf(boxes, "iinf"));
  readLocations(items, bodyOf(boxes, "iloc"), [file, bodyOf(boxes, "idat")]);
  readProperties(items, bodyOf(boxes, "iprp"));
  const { fields, version } = fieldsOf(bodyOf(boxes, "pitm"));
  const primary = items.get(fields.uint(version ? 4 : 2));
  if (!primary) throw new RangeError("It has no primary picture.");
  return { primary, items, references: readReferences(bodyOf(boxes, "iref")) };
}

export const lengthOf = ({ extents }: Item): number => extents.reduce((sum, { length }) => sum + length, 0);

export const dataOf = ({ extents }: Item): Uint8Array => concat(extents);
