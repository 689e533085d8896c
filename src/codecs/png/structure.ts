// Reads all of a PNG or APNG but its image data, accepting what browsers do.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { dataView, hasText } from "../../image/bytes.ts";
import { enforce, type Limits, partCounter } from "../../image/limits.ts";
import type { Size } from "../../image/shape.ts";
import { contains, type Frame } from "../animation/frame.ts";
import { type Chunk, chunksOf, dataOf, isIntact, SIGNATURE } from "./chunks.ts";
import { COLOR_TYPES, type Format, GRAY, hasAlpha, INDEXED, RGB } from "./format.ts";

/** The stretch of the file that holds one zlib stream, in chunks of one type. */
export interface DataChunks {
  readonly type: string;
  readonly start: number;
  end: number;
}

export interface PngFrame extends Frame {
  readonly duration: number;
  readonly data: DataChunks;
}

export interface Damage {
  readonly code: "corrupt" | "truncated";
  readonly message: string;
}

export interface Png extends Size {
  readonly file: Uint8Array;
  readonly format: Format;
  readonly interlaced: boolean;
  /** An animation's frames, or the one picture. */
  readonly frames: readonly PngFrame[];
  readonly plays: number;
  readonly profileChunk?: Chunk;
  readonly exifChunk?: Chunk;
  /** What is wrong with a file that still has something to show. */
  readonly damage?: Damage;
}

type Control = Omit<PngFrame, "data" | "alpha">;

export const CUT_SHORT: Damage = { code: "truncated", message: "This PNG is cut short." };
const DISPOSALS = ["none", "background", "previous"] as const;
/** The chunks that say how to read the image data, with the most bytes that each may have. */
const DESCRIPTIVE = new Map(Object.entries({ IHDR: 13, PLTE: 768, tRNS: 256, acTL: 8, fcTL: 26 }));

export const damaged = (what: string): Damage => ({ code: "corrupt", message: `This PNG is damaged: ${what}.` });

const refusal = ({ code, message }: Damage) => new PixmillError(code, `${message} Get a new copy of the file.`);

function readHeader(file: Uint8Array, chunk: Chunk | undefined) {
  if (file.length >= SIGNATURE.length && !hasText(file, 0, SIGNATURE)) {
    throw refusal(damaged("its signature is changed, as by a transfer in text mode"));
  }
  if (chunk?.type === "CgBI") {
    throw new PixmillError("unsupported", "This PNG is in Apple's CgBI form, for iOS apps. Save it as a standard PNG.");
  }
  if (chunk && (chunk.type !== "IHDR" || chunk.end !== 33)) throw refusal(damaged("it does not start with a header"));
  if (!chunk || chunk.end > file.length) throw refusal(CUT_SHORT);
  if (!isIntact(file, chunk)) throw refusal(damaged("its header fails its checksum"));
  const data = dataOf(file, chunk);
  const [width, height] = [dataView(data).getInt32(0), dataView(data).getInt32(4)];
  const [depth, colorType, compression, filtering, interlacing] = data.subarray(8);
  if (width <= 0 || height <= 0) throw refusal(damaged(`its size is ${width}x${height}`));
  if (!COLOR_TYPES[colorType]?.depths.includes(depth)) {
    throw refusal(damaged(`there is no colour type ${colorType} of ${depth} bits`));
  }
  if (compression || filtering || interlacing > 1) throw refusal(damaged("its header names an unknown method"));
  return { width, height, depth, colorType, interlaced: interlacing === 1 };
}

function readControl(data: Uint8Array, canvas: Size): Control | undefined {
  if (data.length !== 26) return;
  const view = dataView(data);
  const [width, height, left, top] = [4, 8, 12, 16].map((offset) => view.getUint32(offset));
  const exact = Math.round((1000 * view.getUint16(20)) / (view.getUint16(22) || 100));
  // Browsers slow the shortest delays, as they do a GIF's.
  const duration = exact <= 10 ? 100 : exact;
  const control = { left, top, width, height, duration, dispose: DISPOSALS[data[24]], blend: data[25] === 1 };
  const valid = width > 0 && height > 0 && data[24] < DISPOSALS.length && data[25] < 2;
  return valid && contains({ left: 0, top: 0, ...canvas }, control) ? control : undefined;
}

/** Leaves out a palette or a transparency that does not suit the colour type. */
function toFormat(colorType: number, depth: number, palette?: Uint8Array, transparency?: Uint8Array): Format {
  if (colorType === INDEXED) {
    if (!palette?.length) throw refusal(damaged("it has no palette"));
    return { colorType, depth, palette, transparency };
  }
  const isKey = (colorType === GRAY && transparency?.length === 2) || (colorType === RGB && transparency?.length === 6);
  return { colorType, depth, transparency: isKey ? transparency : undefined };
}

export function readPng(file: Uint8Array, limits: Limits): Png {
  const chunks = chunksOf(file);
  const { width, height, depth, colorType, interlaced } = readHeader(file, chunks.next().value);
  const first: Partial<Record<string, Chunk>> = {};
  const controlled: (Control & { data: DataChunks })[] = [];
  let still: DataChunks | undefined;
  let control: Control | undefined;
  let damage: Damage | undefined;

  const count = partCounter("PNG", "chunks");
  for (const chunk of chunks) {
    count();
    const { type, start, end } = chunk;
    if (type === "IDAT" || type === "fdAT") {
      const data = { type, start, end };
      if (control) controlled.push({ ...control, data });
      if (type === "IDAT") still ??= data;
      control = undefined;
      const current = type === "IDAT" ? still : controlled.at(-1)?.data;
      if (current?.type === type) current.end = end;
      if (end > file.length) damage ??= CUT_SHORT;
      continue;
    }
    if (type === "IEND") first.IEND = chunk;
    if (type === "IEND" || end > file.length) break;

    const longest = DESCRIPTIVE.get(type);
    if (longest === undefined) {
      if (type === "iCCP" || type === "eXIf") first[type] ??= chunk;
      else if (!still && /^[A-Z][A-Za-z]{3}$/.test(type)) {
        throw new PixmillError("unsupported", `This PNG needs an unknown ${type} chunk. Save it as a standard PNG.`);
      }
    } else if (dataOf(file, chunk).length <= longest) {
      if (!isIntact(file, chunk)) damage ??= damaged(`its ${type} chunk fails its checksum`);
      if (!still) first[type] ??= chunk;
      if (type === "fcTL" && first.acTL) {
        control = readControl(dataOf(file, chunk), { width, height });
        enforce(limits, "frames", controlled.length + 1, `This PNG has over ${limits.frames} frames`);
        if (!control) damage ??= damaged("a frame lies outside the picture, or is wrongly described");
        if (!control && still) break;
      }
    }
  }
  if (!still) throw refusal(first.IEND ? damaged("it has no image data") : CUT_SHORT);

  const [palette, transparency, counts] = [first.PLTE, first.tRNS, first.acTL].map((it) => it && dataOf(file, it));
  const format = toFormat(colorType, depth, palette, transparency);
  const [promised, plays] = [0, 4].map((offset) => (counts?.length === 8 ? dataView(counts).getUint32(offset) : 0));
  if (controlled.length < promised && !first.IEND) damage ??= CUT_SHORT;

  const whole = { left: 0, top: 0, width, height, blend: false, dispose: "none", duration: 0, data: still } as const;
  const shown = promised && controlled.length ? controlled.slice(0, promised) : [whole];
  const frames = shown.map((frame) => ({ ...frame, alpha: hasAlpha(format) }));
  const { iCCP: profileChunk, eXIf: exifChunk } = first;
  return { file, width, height, format, interlaced, frames, plays, profileChunk, exifChunk, damage };
}
