// The entry "pixmill/codecs/avif".

import { addMetadata } from "../codecs/heif/write.ts";
import type { Plugin, PluginEncoder, PluginEncoding } from "../codecs/plugin.ts";
import { heifDecoder } from "./heif.ts";
import { locate, runTask } from "./library.ts";

const decoding = () => ({
  name: "@jsquash/avif",
  script: locate(
    "@jsquash/avif/codec/dec/avif_dec.js",
    () => new URL("@jsquash/avif/codec/dec/avif_dec.js", import.meta.url),
  ),
  wasm: locate(
    "@jsquash/avif/codec/dec/avif_dec.wasm",
    () => new URL("@jsquash/avif/codec/dec/avif_dec.wasm", import.meta.url),
  ),
});

const encoding = () => ({
  name: "@jsquash/avif",
  script: locate(
    "@jsquash/avif/codec/enc/avif_enc.js",
    () => new URL("@jsquash/avif/codec/enc/avif_enc.js", import.meta.url),
  ),
  wasm: locate(
    "@jsquash/avif/codec/enc/avif_enc.wasm",
    () => new URL("@jsquash/avif/codec/enc/avif_enc.wasm", import.meta.url),
  ),
});

const [YUV_420, YUV_444] = [1, 3];
/** libaom's speed for each effort. */
const SPEEDS = [10, 9, 9, 8, 8, 7, 6, 5, 4, 3, 2];
/** libavif's quality at each tenth of ours, chosen to look about as a JPEG of that quality does. */
const QUALITIES = [0, 20, 32, 40, 46, 51, 55, 60, 66, 78, 99];

function qualityOf(quality: number): number {
  const tenth = Math.min(Math.floor(quality / 10), 9);
  return Math.round(QUALITIES[tenth] + (QUALITIES[tenth + 1] - QUALITIES[tenth]) * (quality / 10 - tenth));
}

/** The library wants every field. It is lossless at quality 100 in 4:4:4. */
const optionsOf = ({ quality, effort, lossless, subsampling }: PluginEncoding) => ({
  quality: lossless ? 100 : qualityOf(quality),
  qualityAlpha: -1,
  subsample: lossless || subsampling === "4:4:4" ? YUV_444 : YUV_420,
  speed: SPEEDS[effort],
  bitDepth: 8,
  tune: 0,
  sharpness: 0,
  denoiseLevel: 0,
  tileColsLog2: 0,
  tileRowsLog2: 0,
  chromaDeltaQ: false,
  enableSharpYUV: false,
});

const encoder: PluginEncoder = {
  alpha: true,
  profile: true,
  maxSide: 32_768,
  memoryPerPixel: 40,
  async encode({ data, width, height }, wanted, context) {
    const settings = { width, height, options: optionsOf(wanted) };
    const request = { library: encoding(), memory: context.limits.memory, bytes: data as Uint8Array, settings };
    const file = await runTask({ task: "encode", ...request }, context);
    return wanted.exif || wanted.icc ? addMetadata(file, wanted) : file;
  },
};

/** Reads and writes AVIF, with the library @jsquash/avif. */
export const avif: Plugin = {
  format: "avif",
  type: "image/avif",
  decoder: heifDecoder("avif", "decodeAvif", decoding),
  encoder,
};
