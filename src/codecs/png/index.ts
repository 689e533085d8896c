import { hasText } from "../../image/bytes.ts";
import { showsThrough } from "../animation/frame.ts";
import type { Codec } from "../codec.ts";
import { SIGNATURE } from "./chunks.ts";
import { decodePng } from "./decode.ts";
import { encoder } from "./encode.ts";
import { readMetadata, repack } from "./metadata.ts";
import { readPng } from "./structure.ts";

export const png: Codec = {
  format: "png",
  type: "image/png",
  // The rest of the signature is there to catch a transfer as text, which `open` names.
  matches: (bytes) => hasText(bytes, 0, SIGNATURE.slice(0, 4)),
  async open(bytes, limits) {
    const file = readPng(bytes, limits);
    const { width, height, frames, plays } = file;
    const { icc, exif, warnings } = await readMetadata(file, limits);
    const alpha = showsThrough(file, frames);
    return {
      width,
      height,
      alpha,
      icc,
      exif,
      lossless: true,
      animation: frames.length > 1 ? { durations: frames.map(({ duration }) => duration), plays } : undefined,
      decode(workspace, need) {
        for (const warning of warnings) workspace.warn(warning);
        return decodePng(workspace, file, alpha, need.frames);
      },
      repack: file.damage ? undefined : (metadata) => repack(file, icc, metadata),
    };
  },
  encoder,
};
