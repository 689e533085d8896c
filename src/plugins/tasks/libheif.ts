// Calls libheif's C interface, since its JavaScript one gives only 8 bits and decodes the first picture, not the primary.
import { PixmillError } from "../../errors/pixmill-error.ts";
import type { Samples } from "./finish.ts";

export type Libheif = { HEAPU8: Uint8Array; HEAPU32: Uint32Array } & {
  [name: `_${string}`]: (...args: number[]) => number;
};

const COLORSPACE_RGB = 1;
const [CHROMA_RGBA, CHROMA_RRGGBBAA_LE] = [11, 15];
const CHANNEL_INTERLEAVED = 10;
/** Offsets in `heif_decoding_options` and `heif_error`. */
const IGNORE_TRANSFORMATIONS = 1;
const [ERROR_MESSAGE, ERROR_BYTES] = [8, 12];
/** Codes in a `heif_error`: of a file type, a feature, and a decoder that it lacks. */
const UNSUPPORTED = [3, 4, 11];

/** The primary picture as it is coded, neither cropped nor turned. Nothing is freed, since the instance is dropped. */
export function decodeWithLibheif(heif: Libheif, bytes: Uint8Array, deep: boolean): Samples {
  const [error, out, file] = [ERROR_BYTES, 4, bytes.length].map((size) => heif._malloc(size));
  const word = (pointer: number) => heif.HEAPU32[pointer >>> 2];

  function readMessage(): string {
    const text = heif.HEAPU8.subarray(word(error + ERROR_MESSAGE));
    return new TextDecoder().decode(text.subarray(0, text.indexOf(0))).trim();
  }

  function fail(): never {
    const message = readMessage();
    if (!UNSUPPORTED.includes(word(error))) throw new Error(message);
    throw new PixmillError("unsupported", `The heic codec cannot read this HEIF file (${message}). Export it as JPEG.`);
  }

  /** A function that returns a `heif_error` takes its place first. This gives what it left at `out`. */
  function call(name: string, ...args: number[]): number {
    heif[`_heif_${name}`](error, ...args);
    return word(error) ? fail() : word(out);
  }

  heif.HEAPU8.set(bytes, file);
  const context = heif._heif_context_alloc();
  heif._heif_context_set_max_decoding_threads(context, 0);
  call("context_read_from_memory_without_copy", context, file, bytes.length, 0);
  const handle = call("context_get_primary_image_handle", context, out);
  const options = heif._heif_decoding_options_alloc();
  heif.HEAPU8[options + IGNORE_TRANSFORMATIONS] = 1;
  const image = call("decode_image", handle, out, COLORSPACE_RGB, deep ? CHROMA_RRGGBBAA_LE : CHROMA_RGBA, options);
  // A tile that fails is left blank, with only a warning. Those about how colour is stated do no harm.
  for (let index = 0; heif._heif_image_get_decoding_warnings(image, index, error, 1); index++) {
    if (!/nclx/i.test(readMessage())) fail();
  }

  const start = heif._heif_image_get_plane_readonly(image, CHANNEL_INTERLEAVED, out) >>> 0;
  return {
    data: deep ? new Uint16Array(heif.HEAPU8.buffer, start) : heif.HEAPU8.subarray(start),
    stride: deep ? word(out) / 2 : word(out),
    width: heif._heif_image_get_width(image, CHANNEL_INTERLEAVED),
    height: heif._heif_image_get_height(image, CHANNEL_INTERLEAVED),
    depth: heif._heif_image_get_bits_per_pixel_range(image, CHANNEL_INTERLEAVED),
    premultiplied: !!heif._heif_image_handle_is_premultiplied_alpha(handle),
  };
}
