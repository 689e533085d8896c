// The iCCP and eXIf chunks.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { ascii, concat, dataView, hasText } from "../../image/bytes.ts";
import { enforce, type Limits } from "../../image/limits.ts";
import type { Metadata } from "../codec.ts";
import { bigEndian, chunksOf, dataOf, isIntact, SIGNATURE, writeChunk } from "./chunks.ts";
import type { Png } from "./structure.ts";

/** A browser inflates all of a piece at once, to as much as a thousand times its size. */
const PIECE = 4096;
/** How much is inflated before a profile's stated length is held against it. */
const LEEWAY = 2 ** 19;
const LONGEST_STORED_BLOCK = 65535;
const PICTURE_CHUNKS = new Set(["PLTE", "tRNS", "IDAT", "acTL", "fcTL", "fdAT"]);

/** Gives the inflated bytes in parts, and then `undefined` if the stream is damaged. */
async function* inflate(deflated: Uint8Array): AsyncGenerator<Uint8Array | undefined> {
  let offset = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull(controller) {
      if (offset >= deflated.length) return controller.close();
      controller.enqueue(new Uint8Array(deflated.subarray(offset, offset + PIECE)));
      offset += PIECE;
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream("deflate")).getReader();
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
  } catch {
    yield;
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** Gives nothing for a damaged profile. One starts with its own length, which gives a bomb away early. */
async function readProfile(data: Uint8Array, limits: Limits): Promise<Uint8Array | undefined> {
  const parts: Uint8Array[] = [];
  let length = 0;
  let stated: number | undefined;
  // The stream follows the profile's name, its terminator, and the compression method.
  for await (const part of inflate(data.subarray(data.indexOf(0) + 2))) {
    // Browsers fail on bytes after the stream's end, when the profile is already whole.
    if (!part) return length === stated ? concat(parts) : undefined;
    parts.push(part);
    length += part.length;
    if (length >= 4) stated ??= dataView(concat(parts)).getUint32(0);
    const expected = length > LEEWAY ? Math.max(length, stated ?? 0) : length;
    enforce(limits, "metadataBytes", expected, `This PNG has a profile of ${expected} bytes or more`);
    if (length > (stated ?? 0) + LEEWAY) {
      const message = `This PNG's profile inflates far past the ${stated} bytes that it states.`;
      throw new PixmillError("too-large", `${message} Save the picture again without it.`);
    }
  }
  return concat(parts);
}

/** Browsers show a picture whose metadata is damaged, so that is only a warning. */
export async function readMetadata({ file, profileChunk, exifChunk }: Png, limits: Limits) {
  const warnings: string[] = [];
  let exif = exifChunk && dataOf(file, exifChunk);
  if (exif) enforce(limits, "metadataBytes", exif.length, `This PNG has ${exif.length} bytes of EXIF`);
  if (exifChunk && !isIntact(file, exifChunk)) {
    warnings.push("This PNG's EXIF is damaged, and was not used.");
    exif = undefined;
  }
  if (exif && hasText(exif, 0, "Exif\0\0")) exif = exif.subarray(6);

  const icc = profileChunk && (await readProfile(dataOf(file, profileChunk), limits));
  if (profileChunk && !icc) warnings.push("This PNG's colour profile is damaged, so its colours were taken as sRGB.");
  return { icc, exif, warnings };
}

/** A zlib stream that compresses nothing, for where there is no WebAssembly and no waiting. */
function store(bytes: Uint8Array): Uint8Array {
  const parts: ArrayLike<number>[] = [[0x78, 0x01]];
  for (let start = 0; start < bytes.length; start += LONGEST_STORED_BLOCK) {
    const block = bytes.subarray(start, start + LONGEST_STORED_BLOCK);
    const { length } = block;
    parts.push([Number(start + length === bytes.length), length, length >> 8, ~length, ~length >> 8], block);
  }
  let [first, second] = [1, 0];
  for (const byte of bytes) {
    first = (first + byte) % 65521;
    second = (second + first) % 65521;
  }
  return concat([...parts, bigEndian((second << 16) | first)]);
}

export const writeProfile = (deflated: Uint8Array): Uint8Array => writeChunk("iCCP", ascii("icc\0\0"), deflated);

/** The file with only the chunks that make its picture, and this metadata. `own` is the profile that it came with. */
export function repack({ file, profileChunk }: Png, own: Uint8Array | undefined, { icc, exif }: Metadata) {
  const parts: Uint8Array[] = [ascii(SIGNATURE)];
  for (const { type, start, end } of chunksOf(file)) {
    if (type === "IEND" || end > file.length) break;
    if (PICTURE_CHUNKS.has(type)) parts.push(file.subarray(start, end));
    if (start !== SIGNATURE.length) continue;
    parts.push(file.subarray(start, end));
    if (icc && icc === own && profileChunk) parts.push(writeChunk("iCCP", dataOf(file, profileChunk)));
    else if (icc) parts.push(writeProfile(store(icc)));
    if (exif) parts.push(writeChunk("eXIf", exif));
  }
  return concat([...parts, writeChunk("IEND")]);
}
