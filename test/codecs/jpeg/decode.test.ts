import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { difference, fromRgba, photo, toRgba } from "../../support/pictures.ts";
import { decodePlanes, decodeRgba, markers, samplesOf } from "./decoding.ts";
import { invent, sampleAt, segment, text, write } from "./writer.ts";

// biome-ignore format: factors
const SAMPLINGS = {
  grey: [[1, 1]],
  "4:4:4": [[1, 1], [1, 1], [1, 1]],
  "4:2:2": [[2, 1], [1, 1], [1, 1]],
  "4:2:0": [[2, 2], [1, 1], [1, 1]],
  "4:4:0": [[1, 2], [1, 1], [1, 1]],
  "4:1:0": [[4, 2], [1, 1], [1, 1]],
  "tall": [[1, 4], [1, 2], [1, 1]],
  "thirds": [[3, 1], [2, 1], [1, 3]],
  "coarse luma": [[1, 1], [2, 2], [2, 2]],
  "four planes": [[2, 2], [1, 1], [1, 1], [2, 2]],
};
/** Densities that give blocks of each size from 1 to 8. */
const DENSITIES = [0.05, 0.12, 0.25, 0.33, 0.42, 0.5, 0.6, 1];

/** Holds every `step`th sample to the plain transform, and returns the first component's block size. */
async function expectTwin(image, bytes, options, step = 1) {
  const { planes } = await decodePlanes(bytes, options);
  return planes.map(({ data, width, density }, index) => {
    const component = image.components[index];
    const columns = Math.round((density.x * 8 * image.most[0]) / component.across);
    const rows = Math.round((density.y * 8 * image.most[1]) / component.down);
    let largest = 0;
    for (let i = 0; i < data.length; i += step) {
      largest = Math.max(
        largest,
        Math.abs(data[i] - sampleAt(component, columns, rows, i % width, Math.floor(i / width))),
      );
    }
    expect(largest).toBeLessThan(0.8);
    return [columns, rows];
  })[0];
}

describe("against sharp", () => {
  const kinds = [
    {},
    { chromaSubsampling: "4:4:4" },
    { progressive: true },
    { mozjpeg: true },
    { quality: 100 },
    { quality: 5 },
  ];
  test.each(kinds)("a photo saved with %o", async (options) => {
    for (const [width, height] of [
      [1, 1],
      [3, 3],
      [7, 9],
      [16, 16],
      [33, 17],
      [203, 150],
    ]) {
      const bytes = await fromRgba(photo(width, height)).jpeg(options).toBuffer();
      expect(difference(await decodeRgba(bytes), (await toRgba(sharp(bytes))).data).psnr).toBeGreaterThan(45);
    }
  });

  test.each(["grey", "4:4:4", "4:2:2", "4:4:0"])("made-up coefficients in %s, with restarts", async (name) => {
    const bytes = write(invent({ width: 61, height: 45, sampling: SAMPLINGS[name] }), { interval: 3 });
    expect(difference(await decodeRgba(bytes), (await toRgba(sharp(bytes))).data).psnr).toBeGreaterThan(45);
  });
});

describe("against the plain transform", () => {
  test("every size of block", async () => {
    const image = invent({ width: 29, height: 21, detail: () => 0.6 });
    const bytes = write(image);
    for (const [column, x] of DENSITIES.entries()) {
      for (const [row, y] of DENSITIES.entries())
        expect(await expectTwin(image, bytes, { x, y })).toEqual([column + 1, row + 1]);
    }
  });

  test.each(Object.keys(SAMPLINGS))("%s, however it is split into scans", async (name) => {
    const sampling = SAMPLINGS[name];
    const image = invent({ width: 75, height: 51, sampling });
    const all = sampling.map((_, index) => index);
    const bands = all.flatMap((index) => [
      { members: [index], first: 6, last: 63 },
      { members: [index], first: 1, last: 5 },
    ]);
    const ways = [
      {},
      { scans: all.map((index) => ({ members: [index] })).reverse() },
      { progressive: true, scans: [{ members: all, last: 0 }, ...bands] },
    ];
    for (const way of ways) {
      for (const interval of [0, 1, 7]) {
        for (const x of [1, 0.25]) await expectTwin(image, write(image, { ...way, interval }), { x, chroma: 0.5 }, 5);
      }
    }
  });

  test("scans that the scale does not read are passed over", async () => {
    const image = invent({ width: 40, height: 24 });
    const scans = [
      [0, 0],
      [1, 5],
      [6, 63],
    ].map(([first, last]) => ({ members: [0], first, last }));
    const bytes = write(image, { progressive: true, scans });
    const emptied = Buffer.concat([bytes.subarray(0, markers(bytes, 0xda)[2] + 10), bytes.subarray(-2)]);
    await expectTwin(image, emptied, { x: 0.12 });
    await expect(decodePlanes(emptied, { x: 0.25 })).rejects.toMatchObject({ code: "corrupt" });
  });

  test("16-bit quantizers", async () => {
    const image = invent({ width: 40, height: 24, quantizer: 300 });
    await expectTwin(image, write(image, { wide: true }));
  });
});

describe("files long enough for lanes", () => {
  // Busy, flat and plain stretches, so that lanes overfill, run dry and fall into step at different rates.
  const detail = (_, y) => [0.9, 0, 0.2, 0.02][Math.floor(y / 9) % 4];

  test.each(["grey", "4:2:0", "four planes"])(
    "%s",
    async (name) => {
      const image = invent({ width: 800, height: 720, sampling: SAMPLINGS[name], detail });
      for (const options of [{}, { interval: 1 }, { interval: 100, padding: "0" }]) {
        const bytes = write(image, options);
        expect(bytes.length).toBeGreaterThan(120_000);
        for (const x of [1, 0.25, 0.05]) await expectTwin(image, bytes, { x, chroma: 0.5 }, Math.ceil(60 * x * x));
      }
    },
    30_000,
  );

  test("a baseline photo gives the same samples as its progressive twin", async () => {
    const source = fromRgba(photo(1200, 900));
    for (const options of [{ quality: 95 }, { quality: 98, chromaSubsampling: "4:4:4", optimiseCoding: false }]) {
      const baseline = await source.clone().jpeg(options).toBuffer();
      const progressive = await source
        .clone()
        .jpeg({ ...options, progressive: true })
        .toBuffer();
      expect(baseline.length).toBeGreaterThan(120_000);
      for (const x of DENSITIES)
        expect((await samplesOf(baseline, { x })) === (await samplesOf(progressive, { x }))).toBe(true);
    }
  });
});

describe("the picture", () => {
  const image = (name) => invent({ width: 100, height: 70, sampling: SAMPLINGS[name] });

  test.each([
    ["grey", 1, "gray"],
    ["4:4:4", 1, "ycc"],
    ["4:2:0", 1, "ycc420"],
    ["4:2:2", 0.5, "ycc420"],
    ["4:4:4", 0.5, "ycc420"],
  ])("%s at full size, with chroma wanted at %d, is regular %s", async (name, chroma, layout) => {
    const { shape, strips } = await decodePlanes(write(image(name)), { chroma });
    expect(shape).toEqual({ width: 100, height: 70, layout, alpha: false, frames: 1 });
    expect(strips).toEqual([0, 16, 32, 48, 64].map((top) => [top, Math.min(16, 70 - top)]));
  });

  const adobe = (transform) => segment(0xee, [...text("Adobe"), 0, 100, 0, 0, 0, 0, transform]);
  const jfif = segment(0xe0, [...text("JFIF\0"), 1, 1, 0, 0, 1, 0, 1, 0, 0]);
  test.each([
    ["ycc", "4:4:4", {}],
    ["rgb", "4:4:4", { ids: text("RGB") }],
    ["ycc", "4:4:4", { ids: text("RGB"), before: jfif }],
    ["rgb", "4:4:4", { before: adobe(0) }],
    ["ycc", "4:4:4", { before: adobe(1), ids: [0, 0, 0] }],
    ["cmyk", "four planes", {}],
    ["cmyk", "four planes", { before: adobe(0) }],
    ["ycck", "four planes", { before: adobe(2) }],
  ])("is %s by its markers (%#)", async (layout, name, options) => {
    expect((await decodePlanes(write(image(name), options))).shape.layout).toBe(layout);
  });

  test.each([false, true])("a region has the samples that the whole has (progressive: %s)", async (progressive) => {
    const bytes = await fromRgba(photo(200, 200)).jpeg({ progressive }).toBuffer();
    const part = await decodePlanes(bytes, { region: { left: 50, top: 70, width: 40, height: 30 } });
    const whole = await decodePlanes(bytes);
    expect(part.strips).toEqual([64, 80, 96].map((top) => [top, 16]));
    for (let at = 70 * 200 + 50; at < 100 * 200; at += 200) {
      expect(part.planes[0].data.subarray(at, at + 40)).toEqual(whole.planes[0].data.subarray(at, at + 40));
    }
  });

  test("holds little, and all of it before it runs", async () => {
    const flat = sharp({ create: { width: 4000, height: 3000, channels: 3, background: "teal" } });
    for (const [progressive, megabytes] of [
      [false, 1],
      [true, 12],
    ]) {
      const { held, workspace } = await decodePlanes(await flat.clone().jpeg({ progressive }).toBuffer(), {
        x: 0.25,
        chroma: 0.5,
      });
      expect(held).toBeLessThan(megabytes * 2 ** 20);
      expect(workspace.arena.used).toBe(held);
    }
  });
});
