import { ascii, concat } from "../../image/bytes.ts";
import { showsThrough } from "../animation/frame.ts";
import { chunk, DISPOSE, HAS, littleEndian, NO_BLEND, type Parts } from "./chunks.ts";
import type { Coded, Webp, WebpFrame } from "./read-file.ts";

const MOST_PLAYS = 0xffff;
const LONGEST_DURATION = 0xffffff;
const TRANSPARENT = [0, 0, 0, 0];

const optionalChunk = (name: string, data?: Uint8Array) => (data ? chunk(name, [data]) : []);

function codedChunks({ lossless, payload, alphaPayload }: Coded): Parts {
  return [...optionalChunk("ALPH", alphaPayload), ...chunk(lossless ? "VP8L" : "VP8 ", [payload])];
}

function frameChunk(frame: WebpFrame): Parts {
  const { left, top, width, height, blend, dispose } = frame;
  const duration = Math.min(Math.round(frame.duration), LONGEST_DURATION);
  const flags = (blend ? 0 : NO_BLEND) | (dispose === "background" ? DISPOSE : 0);
  const fields = littleEndian(3, left / 2, top / 2, width - 1, height - 1, duration);
  return chunk("ANMF", [fields, littleEndian(1, flags), ...codedChunks(frame)]);
}

/** Writes the simple layout where that can hold the file, and else the extended one. */
export function writeWebp(file: Webp): Uint8Array<ArrayBuffer> {
  const { width, height, frames, plays, icc, exif } = file;
  const animated = plays !== undefined;
  const pictures = animated
    ? [...chunk("ANIM", [TRANSPARENT, littleEndian(2, Math.min(plays, MOST_PLAYS))]), ...frames.flatMap(frameChunk)]
    : codedChunks(frames[0]);
  const alpha = frames.some((frame) => frame.alpha) || showsThrough(file, frames);
  const flags = (animated ? HAS.animation : 0) | (exif ? HAS.exif : 0) | (icc ? HAS.icc : 0);
  const extended = flags || frames[0].alphaPayload;
  const canvas = extended
    ? chunk("VP8X", [[flags | (alpha ? HAS.alpha : 0)], littleEndian(3, 0, width - 1, height - 1)])
    : [];
  const parts = [ascii("WEBP"), ...canvas, ...optionalChunk("ICCP", icc), ...pictures, ...optionalChunk("EXIF", exif)];
  return concat(chunk("RIFF", parts));
}
