// The entry "pixmill/codecs/heic".
import type { Plugin } from "../codecs/plugin.ts";
import { heifDecoder } from "./heif.ts";
import { locate } from "./library.ts";

const libheif = () => ({
  name: "libheif-js",
  script: locate(
    "libheif-js/libheif-wasm/libheif-bundle.mjs",
    () => new URL("libheif-js/libheif-wasm/libheif-bundle.mjs", import.meta.url),
  ),
});

/** Reads HEIC, with the library libheif-js. */
export const heic: Plugin = { format: "heic", type: "image/heic", decoder: heifDecoder("heic", "decodeHeic", libheif) };
