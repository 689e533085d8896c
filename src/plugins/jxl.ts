// The entry "pixmill/codecs/jxl".
import { identify } from "../codecs/foreign.ts";
import { writeBox } from "../codecs/heif/boxes.ts";
import { readJxlHeader } from "../codecs/jxl/header.ts";
import type { Plugin, PluginDecoder, PluginEncoder, PluginEncoding } from "../codecs/plugin.ts";
import { PixmillError } from "../errors/pixmill-error.ts";
import { ascii, concat } from "../image/bytes.ts";
import { fromExif, orientSize } from "../image/orientation.ts";
import { locate, runTask } from "./library.ts";
import { decodingMemory, heapAllowance } from "./memory.ts";
import { isHdr } from "./tasks/tone-map.ts";

const decoding = () => ({
  name: "@jsquash/jxl",
  script: locate(
    "@jsquash/jxl/codec/dec/jxl_dec_simd.js",
    () => new URL("@jsquash/jxl/codec/dec/jxl_dec_simd.js", import.meta.url),
  ),
  wasm: locate(
    "@jsquash/jxl/codec/dec/jxl_dec_simd.wasm",
    () => new URL("@jsquash/jxl/codec/dec/jxl_dec_simd.wasm", import.meta.url),
  ),
});

const encoding = () => ({
  name: "@jsquash/jxl",
  script: locate(
    "@jsquash/jxl/codec/enc/jxl_enc_simd.js",
    () => new URL("@jsquash/jxl/codec/enc/jxl_enc_simd.js", import.meta.url),
  ),
  wasm: locate(
    "@jsquash/jxl/codec/enc/jxl_enc_simd.wasm",
    () => new URL("@jsquash/jxl/codec/enc/jxl_enc_simd.wasm", import.meta.url),
  ),
});

/** The library works in floats. */
const MEMORY_PER_PIXEL = { decoding: 32, encoding: 80 };
/** libjxl's effort for each of ours. */
const EFFORTS = [3, 3, 3, 4, 5, 6, 7, 7, 8, 8, 9];

/** The library sets the picture upright, and converts it to sRGB. */
function readHeader(bytes: Uint8Array) {
  const { width, height, orientation, ...rest } = readJxlHeader(bytes);
  const size = orientSize({ width, height }, fromExif(orientation));
  return { ...rest, ...size, memory: decodingMemory(bytes, size, MEMORY_PER_PIXEL.decoding) };
}

const decoder: PluginDecoder = {
  matches: (bytes) => identify(bytes).format === "jxl",
  readHeader,
  decode(bytes, context) {
    const settings = readHeader(bytes);
    // The library would drop the black ink, and would show HDR's brightest possible light as white.
    if (settings.cmyk || isHdr(settings.transfer)) {
      const kind = settings.cmyk ? "CMYK" : "HDR";
      throw new PixmillError(
        "unsupported",
        `This JPEG XL file is in ${kind}, which the jxl codec cannot convert. Export it in sRGB.`,
      );
    }
    const memory = heapAllowance(settings.memory, context.limits);
    return runTask({ task: "decodeJxl", library: decoding(), memory, bytes, settings: undefined }, context);
  },
};

/** The library wants every field. It is lossless at quality 100. */
const optionsOf = ({ quality, effort, lossless }: PluginEncoding) => ({
  quality: lossless ? 100 : Math.min(quality, 99),
  effort: EFFORTS[effort],
  lossless,
  epf: -1,
  decodingSpeedTier: 0,
  photonNoiseIso: 0,
  progressive: false,
  lossyPalette: false,
  lossyModular: false,
});

/** A bare codestream has no place for EXIF, so it goes in a container. */
const withExif = (codestream: Uint8Array, exif: Uint8Array) =>
  concat([
    writeBox("JXL ", ascii("\r\n\x87\n")),
    writeBox("ftyp", ascii("jxl \0\0\0\0jxl ")),
    writeBox("Exif", new Uint8Array(4), exif),
    writeBox("jxlc", codestream),
  ]);

const encoder: PluginEncoder = {
  alpha: true,
  memoryPerPixel: MEMORY_PER_PIXEL.encoding,
  async encode({ data, width, height }, wanted, context) {
    const settings = { width, height, options: optionsOf(wanted) };
    const request = { library: encoding(), memory: context.limits.memory, bytes: data as Uint8Array, settings };
    const codestream = await runTask({ task: "encode", ...request }, context);
    return wanted.exif ? withExif(codestream, wanted.exif) : codestream;
  },
};

/** Reads and writes JPEG XL, with the library @jsquash/jxl. */
export const jxl: Plugin = { format: "jxl", type: "image/jxl", decoder, encoder };
