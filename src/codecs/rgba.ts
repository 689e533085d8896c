import { gatherPixels } from "../image/pixels.ts";
import type { Writer } from "./codec.ts";

/** Bare pixels, which is a way out but no file. */
export const rgba: Writer = {
  format: "rgba",
  type: "application/octet-stream",
  encoder: {
    alpha: true,
    animation: false,
    srgbOnly: true,
    maxSide: Infinity,
    layout: () => "rgba",
    encode(picture) {
      const data = gatherPixels(picture);
      return async () => data;
    },
  },
};
