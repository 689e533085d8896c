import { hasText } from "../../image/bytes.ts";
import { showsThrough } from "../animation/frame.ts";
import type { Codec } from "../codec.ts";
import { readGif } from "./blocks.ts";
import { decodeGif } from "./decode.ts";

export const gif: Codec = {
  format: "gif",
  type: "image/gif",
  matches: (bytes) => hasText(bytes, 0, "GIF87a") || hasText(bytes, 0, "GIF89a"),
  open(bytes, limits) {
    const file = readGif(bytes, limits);
    const { width, height, frames, plays, icc } = file;
    const alpha = showsThrough(file, frames);
    return {
      width,
      height,
      alpha,
      icc,
      lossless: true,
      animation: frames.length > 1 ? { durations: frames.map(({ duration }) => duration), plays } : undefined,
      decode: (workspace, need) => decodeGif(workspace, file, alpha, need.frames),
    };
  },
};
