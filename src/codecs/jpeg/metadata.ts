// EXIF and colour profiles, as JPEG holds them in APP segments.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { ascii, concat, hasText } from "../../image/bytes.ts";
import { enforce, type Limits } from "../../image/limits.ts";
import type { Metadata } from "../codec.ts";
import { MARKER, type Segment, segment } from "./segments.ts";

const EXIF = "Exif\0\0";
const ICC = "ICC_PROFILE\0";
const MAX_BODY = 0xffff - 2;
/** Each piece of a profile has its number, from 1, and how many there are (ICC.1, B.4). */
const PIECE_HEADER = ICC.length + 2;
const PIECE = MAX_BODY - PIECE_HEADER;
const MAX_PIECES = 255;

/** Gathers the metadata from a file's segments. Where something comes twice, the first counts. */
export class MetadataReader {
  #exif?: Uint8Array;
  readonly #pieces: Uint8Array[] = [];

  read({ marker, body }: Segment): void {
    // Some cameras pad the name with 0xff.
    if (marker === MARKER.APP1 && hasText(body, 0, "Exif\0")) this.#exif ??= body.subarray(EXIF.length);
    if (marker === MARKER.APP2 && hasText(body, 0, ICC)) this.#pieces[body[ICC.length]] ??= body.subarray(PIECE_HEADER);
  }

  finish(limits: Limits): Metadata {
    const pieces = this.#pieces.filter((piece) => piece.length > 0);
    const size = pieces.reduce((sum, piece) => sum + piece.length, this.#exif?.length ?? 0);
    enforce(limits, "metadataBytes", size, `This JPEG has ${size} bytes of metadata`);
    return { exif: this.#exif, icc: pieces.length > 1 ? concat(pieces) : pieces[0] };
  }
}

function checkFits(name: string, bytes: Uint8Array, most: number): void {
  if (bytes.length <= most) return;
  const message = `The ${name} takes ${bytes.length} bytes, and a JPEG holds at most ${most}.`;
  throw new PixmillError("too-large", `${message} Keep less with compress({ keep }), or choose another format.`);
}

/** The APP segments that hold this metadata, one after another. */
export function metadataSegments({ exif, icc }: Metadata): Uint8Array<ArrayBuffer> {
  const parts = [];
  if (exif) {
    checkFits("EXIF data", exif, MAX_BODY - EXIF.length);
    parts.push(...segment(MARKER.APP1, ascii(EXIF), exif));
  }
  if (icc) {
    checkFits("colour profile", icc, MAX_PIECES * PIECE);
    const count = Math.ceil(icc.length / PIECE);
    for (let i = 0; i < count; i++) {
      parts.push(...segment(MARKER.APP2, ascii(ICC), [i + 1, count], icc.subarray(i * PIECE, (i + 1) * PIECE)));
    }
  }
  return concat(parts);
}
