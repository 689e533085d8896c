// The TIFF structure that holds EXIF: directories of tagged fields (TIFF 6.0, section 2).
import { dataView, hasText } from "../bytes.ts";

const JPEG_PREFIX = "Exif\0\0";
const HEADER_BYTES = 8;
const ENTRY_BYTES = 12;
/** A value no longer than this stands in its entry, in place of an offset. */
const INLINE_BYTES = 4;
/** A JPEG's EXIF can hold no more, while a PNG's or a WebP's can claim megabytes for each field. */
const MOST_TEXT_BYTES = 2 ** 16;

const [BYTE, SHORT, LONG, RATIONAL, SIGNED_LONG, SIGNED_RATIONAL, POINTER] = [1, 3, 4, 5, 9, 10, 13];
/** By type. Exif 3.0 adds 129, for UTF-8. */
const VALUE_BYTES: Record<number, number> = { ...[0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4], 129: 1 };

export interface Field {
  readonly type: number;
  readonly bytes: Uint8Array;
}

/** A directory to write. An entry that is itself a tree becomes a pointer to another directory. */
export type Tree = Map<number, Field | Tree>;

/** Text is meant to be ASCII or UTF-8, but many programs write "©" in Latin-1. */
function decodeText(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  return text.includes("\ufffd") ? Array.from(bytes, (byte) => String.fromCharCode(byte)).join("") : text;
}

/** One directory. Whatever is missing, of the wrong type or out of bounds reads as `undefined`. */
export class Directory {
  readonly littleEndian: boolean;
  readonly #tiff: Uint8Array;
  readonly #view: DataView;
  /** Where each tag's entry starts. */
  readonly #entries = new Map<number, number>();

  /** The directory that describes the main picture. */
  static first(bytes: Uint8Array = new Uint8Array()): Directory {
    // Some writers carry JPEG's prefix over into WebP and PNG.
    const tiff = hasText(bytes, 0, JPEG_PREFIX) ? bytes.subarray(JPEG_PREFIX.length) : bytes;
    const littleEndian = hasText(tiff, 0, "II*\0");
    const valid = tiff.length >= HEADER_BYTES && (littleEndian || hasText(tiff, 0, "MM\0*"));
    return new Directory(tiff, littleEndian, valid ? dataView(tiff).getUint32(4, littleEndian) : 0);
  }

  private constructor(tiff: Uint8Array, littleEndian: boolean, start: number) {
    this.littleEndian = littleEndian;
    this.#tiff = tiff;
    this.#view = dataView(tiff);
    if (!(start >= HEADER_BYTES && start + 2 <= tiff.length)) return;
    const end = Math.min(start + 2 + this.#view.getUint16(start, littleEndian) * ENTRY_BYTES, tiff.length);
    for (let entry = start + 2; entry + ENTRY_BYTES <= end; entry += ENTRY_BYTES) {
      const tag = this.#view.getUint16(entry, littleEndian);
      if (!this.#entries.has(tag)) this.#entries.set(tag, entry);
    }
  }

  /** The directory that a tag points to, or an empty one. */
  child(tag: number): Directory {
    return new Directory(this.#tiff, this.littleEndian, this.number(tag) ?? 0);
  }

  field(tag: number): Field | undefined {
    const entry = this.#entries.get(tag);
    if (entry === undefined) return;
    const type = this.#view.getUint16(entry + 2, this.littleEndian);
    const length = VALUE_BYTES[type] * this.#view.getUint32(entry + 4, this.littleEndian);
    const start = length > INLINE_BYTES ? this.#view.getUint32(entry + 8, this.littleEndian) : entry + 8;
    if (length > 0 && start + length <= this.#tiff.length) {
      return { type, bytes: this.#tiff.subarray(start, start + length) };
    }
  }

  text(tag: number): string | undefined {
    const field = this.field(tag);
    if (!field || VALUE_BYTES[field.type] !== 1) return;
    const bytes = field.bytes.subarray(0, MOST_TEXT_BYTES);
    const end = bytes.indexOf(0);
    return decodeText(end < 0 ? bytes : bytes.subarray(0, end)).trim() || undefined;
  }

  number(tag: number, index = 0): number | undefined {
    const field = this.field(tag);
    if (!field || (index + 1) * VALUE_BYTES[field.type] > field.bytes.length) return;
    const value = this.#value(field, index * VALUE_BYTES[field.type]);
    return Number.isFinite(value) ? value : undefined;
  }

  #value({ type, bytes }: Field, at: number): number {
    const view = dataView(bytes);
    const little = this.littleEndian;
    if (type === BYTE) return bytes[at];
    if (type === SHORT) return view.getUint16(at, little);
    if (type === LONG || type === POINTER) return view.getUint32(at, little);
    if (type === SIGNED_LONG) return view.getInt32(at, little);
    if (type === RATIONAL) return view.getUint32(at, little) / view.getUint32(at + 4, little);
    if (type === SIGNED_RATIONAL) return view.getInt32(at, little) / view.getInt32(at + 4, little);
    return NaN;
  }
}

const directoryBytes = (tree: Tree) => 2 + tree.size * ENTRY_BYTES + 4;

/** The room that an entry takes outside its directory. Offsets must be even. */
function outerBytes(entry: Field | Tree): number {
  if (entry instanceof Map) return [...entry.values()].reduce((sum, it) => sum + outerBytes(it), directoryBytes(entry));
  const { length } = entry.bytes;
  return length > INLINE_BYTES ? length + (length % 2) : 0;
}

/** Fields are copied as they are, so the byte order must be the one that they were read in. */
export function writeTiff(root: Tree, littleEndian: boolean): Uint8Array {
  const tiff = new Uint8Array(HEADER_BYTES + outerBytes(root));
  const view = dataView(tiff);

  function write(tree: Tree, start: number): void {
    view.setUint16(start, tree.size, littleEndian);
    let entry = start + 2;
    let outer = start + directoryBytes(tree);
    for (const [tag, value] of [...tree].sort(([a], [b]) => a - b)) {
      const nested = value instanceof Map;
      const room = outerBytes(value);
      view.setUint16(entry, tag, littleEndian);
      view.setUint16(entry + 2, nested ? LONG : value.type, littleEndian);
      view.setUint32(entry + 4, nested ? 1 : value.bytes.length / VALUE_BYTES[value.type], littleEndian);
      if (room) view.setUint32(entry + 8, outer, littleEndian);
      if (nested) write(value, outer);
      else tiff.set(value.bytes, room ? outer : entry + 8);
      entry += ENTRY_BYTES;
      outer += room;
    }
  }

  tiff.fill((littleEndian ? "I" : "M").charCodeAt(0), 0, 2);
  view.setUint16(2, 42, littleEndian);
  view.setUint32(4, HEADER_BYTES, littleEndian);
  write(root, HEADER_BYTES);
  return tiff;
}
