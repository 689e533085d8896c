import { hasText } from "../../image/bytes.ts";
import { showsThrough } from "../animation/frame.ts";
import type { Codec } from "../codec.ts";
import { decodeWebp } from "./decode.ts";
import { encoder } from "./encoder.ts";
import { readWebp } from "./read-file.ts";
import { writeWebp } from "./write-file.ts";

export const webp: Codec = {
  format: "webp",
  type: "image/webp",
  matches: (bytes) => hasText(bytes, 0, "RIFF") && hasText(bytes, 8, "WEBP"),
  open(bytes, limits) {
    const file = readWebp(bytes, limits);
    const { width, height, frames, plays = 0, icc, exif } = file;
    const alpha = showsThrough(file, frames);
    return {
      width,
      height,
      alpha,
      icc,
      exif,
      lossless: frames.every(({ lossless }) => lossless),
      animation: frames.length > 1 ? { durations: frames.map(({ duration }) => duration), plays } : undefined,
      decode: (workspace, need) => decodeWebp(workspace, file, alpha, need),
      repack: file.truncated ? undefined : ({ icc, exif }) => writeWebp({ ...file, icc, exif }),
    };
  },
  encoder,
};
