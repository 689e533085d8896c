// The WebP container (RFC 9649, section 2).
import { PixmillError } from "../../errors/pixmill-error.ts";
import { dataView, hasText } from "../../image/bytes.ts";
import { enforce, type Limits, partCounter } from "../../image/limits.ts";
import type { Size } from "../../image/shape.ts";
import { contains, type Frame } from "../animation/frame.ts";
import type { Metadata } from "../codec.ts";
import { CHUNK_HEADER_BYTES, type Chunk, DISPOSE, HAS, NO_BLEND, read24, readChunks } from "./chunks.ts";
import { LOSSLESS_HEADER_BYTES, readLosslessHeader } from "./lossless/header.ts";
import { readLossySize } from "./lossy/index.ts";

const FILE_HEADER_BYTES = 12;
const CANVAS_BYTES = 10;
const FRAME_FIELD_BYTES = 16;
const LOSSY_HEADER_BYTES = 10;

/** One coded picture: a still, or a frame's pixels. */
export interface Coded extends Size {
  readonly lossless: boolean;
  readonly alpha: boolean;
  /** The data of its "VP8 " or "VP8L" chunk. */
  readonly payload: Uint8Array;
  /** The data of its "ALPH" chunk. */
  readonly alphaPayload?: Uint8Array;
}

export interface WebpFrame extends Coded, Frame {
  readonly duration: number;
}

export interface Webp extends Size, Metadata {
  readonly frames: readonly WebpFrame[];
  /** Present when the frames are laid out as an animation, as even a single one may be. */
  readonly plays?: number;
  readonly truncated?: boolean;
}

/** How a still lies on its canvas. */
export const STILL = { left: 0, top: 0, blend: false, dispose: "none", duration: 0 } as const;

const corrupt = (fault: string) => new PixmillError("corrupt", `This WebP is damaged: ${fault}. Export it again.`);

/** The first picture among these chunks, unless they end before its size is told. */
function readCoded(chunks: Iterable<Chunk>, count?: () => void): Coded | undefined {
  let alphaPayload: Uint8Array | undefined;
  for (const { name, data: payload } of chunks) {
    count?.();
    if (name === "ALPH") alphaPayload ??= payload;
    if (name === "VP8L" && payload.length >= LOSSLESS_HEADER_BYTES) {
      return { ...readLosslessHeader(payload), lossless: true, payload };
    }
    if (name === "VP8 " && payload.length >= LOSSY_HEADER_BYTES) {
      const { width, height } = readLossySize(payload);
      return { width, height, lossless: false, alpha: alphaPayload !== undefined, payload, alphaPayload };
    }
  }
}

function readFrame({ data, cut }: Chunk, count: () => void): WebpFrame | undefined {
  const coded = readCoded(readChunks(data.subarray(FRAME_FIELD_BYTES)), count);
  if (!coded && !cut) throw corrupt("a frame holds no picture");
  return (
    coded && {
      ...coded,
      left: 2 * read24(data, 0),
      top: 2 * read24(data, 3),
      duration: read24(data, 12),
      blend: !(data[15] & NO_BLEND),
      dispose: data[15] & DISPOSE ? "background" : "none",
    }
  );
}

export function readWebp(bytes: Uint8Array, limits: Limits): Webp {
  const end = CHUNK_HEADER_BYTES + dataView(bytes).getUint32(4, true);
  const body = bytes.subarray(FILE_HEADER_BYTES, end);
  const [first] = readChunks(body);
  const canvas = first?.name === "VP8X" && first.data.length >= CANVAS_BYTES ? first.data : undefined;
  const flags = canvas?.[0] ?? 0;
  const frames: WebpFrame[] = [];
  // Some writers leave out the last byte of padding.
  let truncated = bytes.length < end - 1;
  let plays = flags & HAS.animation ? 0 : undefined;
  let icc: Uint8Array | undefined;
  let exif: Uint8Array | undefined;

  const count = partCounter("WebP", "chunks");
  for (const chunk of readChunks(body)) {
    count();
    const { name, data, cut } = chunk;
    truncated ||= cut;
    // Some keep JPEG's signature before the EXIF.
    if (name === "EXIF" && flags & HAS.exif && !cut) exif ??= data.subarray(hasText(data, 0, "Exif\0\0") ? 6 : 0);
    if (name === "ICCP" && flags & HAS.icc && !cut) icc ??= data;
    if (name === "ANIM" && flags & HAS.animation) plays = data[4] | (data[5] << 8);
    const frame = name === "ANMF" && flags & HAS.animation && readFrame(chunk, count);
    if (frame) enforce(limits, "frames", frames.push(frame), `This WebP has over ${limits.frames} frames`);
  }
  const metadataBytes = (icc?.length ?? 0) + (exif?.length ?? 0);
  enforce(limits, "metadataBytes", metadataBytes, `This WebP has ${metadataBytes} bytes of metadata`);
  const still = plays === undefined && readCoded(readChunks(body));
  if (still) frames.push({ ...still, ...STILL });

  if (frames.length === 0) {
    if (truncated)
      throw new PixmillError("truncated", "This WebP is cut short before its picture. Get the whole file.");
    throw corrupt("it holds no picture");
  }
  const width = canvas ? read24(canvas, 4) + 1 : frames[0].width;
  const height = canvas ? read24(canvas, 7) + 1 : frames[0].height;
  const whole = { left: 0, top: 0, width, height };
  if (!frames.every((frame) => contains(whole, frame)) || (still && !contains(frames[0], whole))) {
    throw corrupt("a picture does not fit its canvas");
  }
  return { width, height, frames, plays, icc, exif, truncated };
}
