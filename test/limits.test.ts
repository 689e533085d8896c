// The edges of what a job may be. bench/limits.js tries the default limits, under caps on time and memory.
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { gif, gifFrame, heif, jpeg, png, repeat } from "../bench/hostile-files.js";
import { createPool, inspect, pipeline } from "../src/index.ts";
import { avif } from "../src/plugins/avif.ts";
import { pixelAt, render, run } from "./support/inline.ts";
import { difference, fromRgba, paint, photo, random, toRgba } from "./support/pictures.ts";

const COLOR = [200, 120, 40, 255];
const flat = (width, height) => paint(width, height, () => COLOR);
const codeOf = (work) =>
  Promise.resolve()
    .then(work)
    .then(
      () => "result",
      (error) => error.code ?? error,
    );

describe("a limit admits its own value, and refuses one more", async () => {
  const animation = gif({ width: 3, height: 2, blocks: repeat(4, gifFrame()) });
  const described = await fromRgba(photo(8, 8)).withIccProfile("p3").png().toBuffer();
  const enlarge = pipeline().resize({ width: 20, enlarge: true });

  test.each([
    ["pixels", 35, png({ width: 7, height: 5 })],
    ["pixels", 400, png(), enlarge],
    ["totalPixels", 24, animation],
    ["totalPixels", 4 * 20 * 13, animation, enlarge],
    ["frames", 4, animation],
    ["scans", 5, jpeg({ scans: 5 })],
    ["inputBytes", animation.length, animation],
    ["metadataBytes", (await sharp(described).metadata()).icc.length, described],
  ])("%s at %i", async (name, value, file, steps = pipeline().compress()) => {
    await run(steps, file, { limits: { [name]: value } });
    const refusal = { code: "too-large", message: expect.stringContaining(`limits.${name}`) };
    await expect(run(steps, file, { limits: { [name]: value - 1 } })).rejects.toMatchObject(refusal);
  });
});

test("the file that is being written counts against the memory limit", async () => {
  const next = random(1);
  const noise = paint(1000, 1000, () => [next() * 255, next() * 255, next() * 255]);
  const [steps, limits] = [pipeline().compress({ format: "png" }), { memory: 5 * 2 ** 20 }];
  await run(steps, flat(1000, 1000), { limits });
  await expect(run(steps, noise, { limits })).rejects.toThrow("limits.memory");
});

describe.each([
  [1, 1],
  [1, 60_000],
  [60_000, 1],
])("a picture of %i x %i", (width, height) => {
  const pixels = flat(width, height);

  test.each(["jpeg", "png"])("goes to and from %s", async (format) => {
    const { bytes } = await run(pipeline().compress({ format }), pixels);
    expect(difference((await toRgba(sharp(bytes))).data, pixels.data).largest).toBeLessThan(4);
    const decoded = await render(pipeline(), await fromRgba(pixels).toFormat(format).toBuffer());
    expect(difference(decoded.data, pixels.data).largest).toBeLessThan(4);
  });

  test("is written as WebP, if that can hold it", async () => {
    const outcome = await codeOf(() => run(pipeline().compress({ format: "webp" }), pixels));
    expect(outcome).toBe(width === height ? "result" : "too-large");
  });

  test("keeps its colour through stages that should", async () => {
    const box = { width: 30, height: 20, enlarge: true };
    const stages = [
      ...["inside", "cover", "fill"].map((fit) => ({ resize: { ...box, fit } })),
      { resize: { ...box, fit: "cover", position: "attention" } },
      { rotate: 90 },
      { flip: "vertical" },
      { blur: 3 },
      { blur: 10_000 },
      { sharpen: { sigma: 100 } },
      { convolve: { width: 3, height: 3, kernel: Array(9).fill(1) } },
      { overlay: { image: flat(9, 9), tile: true } },
      "tag",
    ];
    for (const stage of stages) {
      const output = await render(pipeline([stage]), pixels);
      const { largest } = difference(output.data, flat(output.width, output.height).data);
      expect(largest, JSON.stringify(stage).slice(0, 80)).toBeLessThan(2);
    }
  });

  test.each([2 ** 15, 2 ** 31, 2 ** 32 + 1, Number.MAX_SAFE_INTEGER])("is not enlarged to %i a side", async (side) => {
    for (const fit of ["cover", "contain", "fill", "outside"]) {
      const steps = () => pipeline().resize({ width: side, height: side, fit, enlarge: true });
      expect(await codeOf(() => run(steps(), pixels)), fit).toBe("too-large");
    }
  });
});

test("one pixel is enlarged to millions of its colour", async () => {
  const output = await render(pipeline().resize({ width: 2000, enlarge: true }), flat(1, 1));
  for (const at of [0, 777, 1999]) expect(pixelAt(output, at, at)).toEqual(COLOR);
});

describe("a number that an option cannot take is refused", () => {
  const image = flat(4, 4);
  const stage = (json) => run(pipeline([json]), image);
  const optionsOf = (name, base, ...keys) =>
    Object.fromEntries(keys.map((key) => [`${name}.${key}`, (value) => stage({ [name]: { ...base, [key]: value } })]));
  const limits = ["pixels", "totalPixels", "inputBytes", "memory", "frames", "scans", "metadataBytes"];

  const WHOLE = {
    ...optionsOf("resize", {}, "width", "height"),
    ...optionsOf("crop", { left: 0, top: 0, width: 1, height: 1 }, "left", "top", "width", "height"),
    ...optionsOf("convolve", { width: 1, height: 1, kernel: [1] }, "width", "height"),
    ...optionsOf("overlay", { image }, "margin"),
    ...optionsOf("compress", {}, "quality", "minQuality", "maxBytes", "effort", "palette"),
    rotate: (value) => stage({ rotate: value }),
    "pixels.width": (width) => run(pipeline().compress(), { ...image, width }),
    "pool.workers": (workers) => createPool({ workers }),
    "pool.memory": (memory) => createPool({ memory }),
    "map.concurrency": (concurrency) => pipeline().map([], { concurrency }),
    ...Object.fromEntries(limits.map((name) => [name, (value) => inspect(image, { limits: { [name]: value } })])),
  };
  const amounts = ["grayscale", "sepia", "brightness", "contrast", "saturation", "vibrance", "blur"];
  const AMOUNTS = {
    ...Object.fromEntries(amounts.map((name) => [name, (value) => stage({ [name]: value })])),
    ...optionsOf("sharpen", {}, "sigma", "amount"),
    ...optionsOf("overlay", { image }, "opacity", "scale"),
    "resize.position": (x) => stage({ resize: { width: 2, position: { x, y: 0 } } }),
  };

  test.each(Object.entries(WHOLE))("%s", async (_, use) => {
    for (const value of [NaN, -2, 2.5, -Infinity, "2"]) expect(await codeOf(() => use(value))).toBe("invalid-option");
  });

  test.each(Object.entries(AMOUNTS))("%s, which takes a fraction", async (_, use) => {
    for (const value of [NaN, -2, Infinity, "2"]) expect(await codeOf(() => use(value))).toBe("invalid-option");
    expect(await codeOf(() => use(0.5))).toBe("result");
  });

  test("the largest and least amounts give what they tend to", async () => {
    const colorOf = async (json) => pixelAt(await render(pipeline([json]), image), 1, 1);
    const single = { width: 1, height: 1, kernel: [1] };
    expect(await colorOf({ brightness: 1000 })).toEqual([255, 255, 255, 255]);
    expect(await colorOf({ contrast: 1000 })).toEqual([255, 0, 0, 255]);
    expect(await colorOf({ saturation: 1000 })).toEqual([255, 0, 0, 255]);
    expect(await colorOf({ blur: Number.MIN_VALUE })).toEqual(COLOR);
    expect(await colorOf({ convolve: { ...single, kernel: [Number.MAX_VALUE] } })).toEqual(COLOR);
    expect(await colorOf({ convolve: { ...single, kernel: [Number.MIN_VALUE] } })).toEqual(COLOR);
    expect(await colorOf({ overlay: { image, scale: 0.001 } })).toEqual(COLOR);
  });
});

test("a HEIF item that is referred to over and over is looked at once", async () => {
  const pool = createPool({ workers: 0, codecs: [avif] });
  expect(await inspect(heif({ references: 60_000, links: 200 }), { pool })).toMatchObject({ width: 1, alpha: false });
});
