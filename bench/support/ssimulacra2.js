// SSIMULACRA2, as calc-s2-rust computes it: version 2.0 of the metric.
import fs from "node:fs";
import { createRequire } from "node:module";
import * as s2 from "calc-s2-rust/calc_s2_rust.js";
import sharp from "sharp";

const wasm = createRequire(import.meta.url).resolve("calc-s2-rust/calc_s2_rust_bg.wasm");
const { memory } = s2.initSync(fs.readFileSync(wasm));

/** How alike two encoded pictures of one size look: 100 is identical, and 70 is good. */
export async function ssimulacra2(original, copy) {
  const decode = (bytes) =>
    sharp(bytes).removeAlpha().toColourspace("srgb").raw().toBuffer({ resolveWithObject: true });
  const pictures = { original: await decode(original), copy: await decode(copy) };
  // The library logs every allocation.
  const { log } = console;
  console.log = () => {};
  try {
    for (const [name, { data }] of Object.entries(pictures)) {
      const pointer = s2.new_buffer(name, data.length) >>> 0;
      new Uint8Array(memory.buffer).set(data, pointer);
    }
    const { width, height } = pictures.original.info;
    return s2.calc_s2("original", "copy", width, height);
  } finally {
    console.log = log;
  }
}
