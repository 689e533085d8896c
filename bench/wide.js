// Each decoder, stage and encoder beside the peers. The rows cover each axis, not every combination.
import { contenders, PEERS, to, within } from "./support/contenders.js";
import { race } from "./support/race.js";

const on = (name, stages, ...inputs) => inputs.map((input) => ({ name: `${name}: ${input}`, input, stages }));
const pixels = (sizes) => sizes.map((size) => `pixels, ${size}`);
const stage = (name, json, ...sizes) => on(name, [json, to("rgba")], ...pixels(sizes));
const encode = (name, json, ...sizes) => on(`encode ${name}`, [json], ...pixels(sizes));
const square = (side, weightAt) => ({
  convolve: { width: side, height: side, kernel: Array.from({ length: side * side }, (_, i) => weightAt(i)) },
});

const DECODERS = on(
  "decode",
  [to("rgba")],
  ...["64 px", "1 MP", "12 MP", "12 MP, P3", "12 MP, turned", "60000x200", "200x60000"].map((is) => `JPEG, ${is}`),
  "4:4:4 JPEG, 1 MP",
  "grey JPEG, 1 MP",
  "progressive JPEG, 64 px",
  "progressive JPEG, 1 MP",
  "progressive JPEG, 12 MP",
  "CMYK JPEG, 64 px",
  "CMYK JPEG, 1 MP",
  ...["64 px", "1 MP", "12 MP", "1 MP, alpha", "1 MP, P3", "3 MP, screenshot"].map((is) => `PNG, ${is}`),
  "palette PNG, 1 MP",
  "interlaced PNG, 1 MP",
  "16-bit PNG, 1 MP",
  "GIF, 64 px",
  "GIF, 1 MP",
  ...["64 px", "1 MP", "12 MP", "1 MP, alpha"].map((is) => `lossy WebP, ${is}`),
  ...["64 px", "1 MP", "1 MP, alpha", "3 MP, screenshot"].map((is) => `lossless WebP, ${is}`),
);

const stagesWith = (logo) => [
  ...stage("resize to 32 px", within(32), "64 px"),
  ...stage("resize to 800 px", within(800), "1 MP", "1 MP, alpha", "12 MP", "12 MP, alpha", "60000x200", "200x60000"),
  ...["mitchell", "linear", "nearest"].flatMap((kernel) =>
    stage(`resize, ${kernel}`, { resize: { width: 1000, kernel } }, "12 MP"),
  ),
  ...stage("resize, enlarge 2x", { resize: { width: 2304, enlarge: true } }, "1 MP"),
  ...["cover", "contain"].flatMap((mode) =>
    stage(`resize, ${mode}`, { resize: { width: 500, height: 500, fit: mode } }, "1 MP"),
  ),
  ...stage("resize, attention", { resize: { width: 500, height: 500, fit: "cover", position: "attention" } }, "1 MP"),
  ...stage("crop", { crop: { left: 1000, top: 1000, width: 2000, height: 1500 } }, "12 MP"),
  ...stage("rotate 90", { rotate: 90 }, "64 px", "1 MP, alpha", "12 MP", "60000x200"),
  ...stage("rotate 180", { rotate: 180 }, "1 MP"),
  ...stage("flip horizontal", { flip: "horizontal" }, "1 MP"),
  ...stage("flip vertical", { flip: "vertical" }, "1 MP"),
  ...stage("grayscale", { grayscale: 1 }, "1 MP"),
  ...stage("sepia", { sepia: 1 }, "1 MP, alpha"),
  ...stage("brightness", { brightness: 1.2 }, "1 MP"),
  ...stage("contrast", { contrast: 1.2 }, "12 MP"),
  ...stage("saturation", { saturation: 1.3 }, "1 MP"),
  ...stage("vibrance", { vibrance: 0.3 }, "64 px", "1 MP"),
  ...stage("blur 1", { blur: 1 }, "64 px", "1 MP"),
  ...stage("blur 8", { blur: 8 }, "1 MP", "1 MP, alpha", "12 MP", "16000x64", "64x16000"),
  ...stage("blur 50", { blur: 50 }, "1 MP"),
  ...stage("sharpen", { sharpen: { sigma: 1 } }, "64 px", "1 MP", "1 MP, alpha"),
  ...stage(
    "convolve 3x3",
    square(3, (i) => (i === 4 ? 16 : -1)),
    "1 MP",
    "1 MP, alpha",
  ),
  ...stage(
    "convolve 7x7",
    square(7, (i) => 1 + (i % 5)),
    "1 MP",
  ),
  ...stage("overlay", { overlay: { image: logo } }, "1 MP", "12 MP"),
];

const efforts = (name, format, options, size, levels = [0, 2, 7, 10]) =>
  levels.flatMap((effort) => encode(`${name}, effort ${effort}`, to(format, { ...options, effort }), size));

const ENCODERS = [
  ...encode("JPEG", to("jpeg"), "64 px", "1 MP", "1 MP, alpha", "12 MP", "60000x200", "200x60000"),
  ...encode("JPEG, 4:4:4", to("jpeg", { subsampling: "4:4:4" }), "1 MP"),
  ...encode("JPEG, progressive", to("jpeg", { progressive: true }), "1 MP"),
  ...efforts("JPEG", "jpeg", {}, "1 MP", [0, 7, 10]),
  ...encode("PNG", to("png"), "64 px", "1 MP", "1 MP, alpha", "3 MP, screenshot", "16000x64"),
  ...encode("PNG, palette", to("png", { palette: true }), "480 px", "480 px, alpha", "1 MP, screenshot"),
  ...efforts("PNG", "png", {}, "1 MP, screenshot"),
  ...encode("WebP", to("webp"), "64 px", "1 MP", "1 MP, alpha", "1 MP, screenshot", "12 MP", "16000x64", "64x16000"),
  ...efforts("WebP", "webp", {}, "1 MP"),
  ...encode("lossless WebP", to("webp", { lossless: true }), "64 px", "1 MP", "480 px, alpha", "3 MP, screenshot"),
  ...efforts("lossless WebP", "webp", { lossless: true }, "480 px"),
];

const WHOLE_JOBS = [
  ...on(
    "to 1024 px JPEG",
    [within(1024), to("jpeg")],
    ...["12 MP, turned", "12 MP, turned, P3", "100 MP", "60000x200", "200x60000"].map((is) => `JPEG, ${is}`),
    "progressive JPEG, 12 MP",
    "CMYK JPEG, 12 MP",
    "PNG, 12 MP",
    "PNG, 100 MP, screenshot",
    "lossy WebP, 12 MP",
    "lossless WebP, 12 MP",
    "GIF, 3 MP",
  ),
  ...on("to 200 px JPEG", [within(200), to("jpeg")], "JPEG, 1 MP", "JPEG, 12 MP", "lossy WebP, 1 MP"),
  ...on("to 32 px JPEG", [within(32), to("jpeg")], "JPEG, 64 px", "JPEG, 64 px, P3"),
  ...on("to JPEG", [to("jpeg", { quality: 80 })], "JPEG, 12 MP, turned"),
  // wasm-vips runs out of memory if it is to optimise the Huffman tables of so large a picture.
  ...on("to JPEG, effort 0", [to("jpeg", { quality: 80, effort: 0 })], "JPEG, 100 MP"),
  ...on("to 512 px PNG", [within(512), to("png")], "PNG, 1 MP, alpha"),
  ...on(
    "to 240 px WebP",
    [within(240), to("webp", { lossless: false })],
    "GIF, 480 px, animated",
    "lossy WebP, 480 px, animated",
  ),
  ...on("to lossless WebP", [to("webp", { lossless: true })], "GIF, 320 px, animated"),
];

export async function tables(pictures) {
  const { input: logo } = await pictures.make("PNG, 320 px, alpha");
  return { decoder: DECODERS, stage: stagesWith(logo), encoder: ENCODERS, "whole job": WHOLE_JOBS };
}

export default async function wide({ report, pictures, budget }) {
  for (const [title, rows] of Object.entries(await tables(pictures))) {
    report.raceTable(title, PEERS);
    for (const { name, input, stages } of rows) {
      const measure = async () => race(contenders(await pictures.make(input), stages), budget / 2);
      await report.race(name, measure, { sized: stages.at(-1).compress.format !== "rgba" });
    }
  }
}
