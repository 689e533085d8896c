import type { Encoder } from "../codec.ts";
import { encodeAnimation } from "./encode-animation.ts";
import { encodeFrame } from "./frame-coders.ts";
import { STILL } from "./read-file.ts";
import { writeWebp } from "./write-file.ts";

export const encoder: Encoder = {
  alpha: true,
  animation: true,
  maxSide: 16383,
  layout: ({ alpha }, { lossless, animation }) => (alpha || lossless || animation ? "rgba" : "ycc420"),
  encode(picture, encoding) {
    const { animation, icc, exif } = encoding;
    const canvas = { width: picture.shape.width, height: picture.shape.height, icc, exif };
    if (animation) {
      const frames = encodeAnimation(picture, encoding, animation.durations);
      return async () => writeWebp({ ...canvas, frames, plays: animation.plays });
    }
    const finish = encodeFrame(picture, encoding);
    return async () => writeWebp({ ...canvas, frames: [{ ...(await finish()), ...STILL }] });
  },
};
