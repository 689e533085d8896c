import zlib from "node:zlib";
import * as fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { png } from "../../../src/codecs/png/index.ts";
import { difference, fromRgba, paint, photo, random, toRgba } from "../../support/pictures.ts";
import { createWorkspace } from "../../support/workspace.ts";
import { composite } from "../animation/frames.ts";
import { decode, same } from "./run-png.ts";
import { assemble, CHANNELS, chunk, scanlines, split, words, writeApng, writePng } from "./write-png.ts";

const DEPTHS = { 0: [1, 2, 4, 8, 16], 2: [8, 16], 3: [1, 2, 4, 8], 4: [8, 16], 6: [8, 16] };
const FORMATS = Object.entries(DEPTHS).flatMap(([type, depths]) => depths.map((depth) => [Number(type), depth]));

test.each(FORMATS)("reads colour type %i at %i bits as sharp does", async (colorType, depth) => {
  const settings = fc.record({
    width: fc.integer({ min: 1, max: 70 }),
    height: fc.integer({ min: 1, max: 40 }),
    interlaced: fc.boolean(),
    keyed: fc.boolean(),
    filters: fc.subarray([0, 1, 2, 3, 4], { minLength: 1 }),
  });
  const property = fc.asyncProperty(settings, async ({ keyed, ...rest }) => {
    const next = random(rest.width);
    const noise = (count, bits) => Array.from({ length: count }, () => Math.floor(next() * 2 ** bits));
    const key = noise(CHANNELS[colorType], depth);
    const nearKey = key.map((sample) => sample ^ 1);
    const samplesAt = (x, y) => (x % 9 === 0 ? key : y % 7 === 0 ? nearKey : noise(key.length, depth));
    const before = colorType === 3 ? [chunk("PLTE", Buffer.from(noise(3 << depth, 8)))] : [];
    const transparency = colorType === 3 ? noise(2 ** depth - 1, 8) : key.flatMap((sample) => [sample >> 8, sample]);
    if (keyed && colorType < 4) before.push(chunk("tRNS", Buffer.from(transparency)));
    const bytes = writePng({ ...rest, colorType, depth, samplesAt }, before);
    const { data, alpha } = await decode(bytes);
    expect(difference(data, (await toRgba(sharp(bytes))).data).largest).toBe(0);
    expect(alpha).toBe(colorType >= 4 || keyed);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test.each([3, 4])("reads Paeth's rows of flat boxes, with %i channels", async (channels) => {
  const colorAt = (x, y) => (x > 90 && x < 200 + y && y % 9 > 3 ? [200, 30, 90, 255] : [9, 9, x > 333 ? y : 9, 255]);
  const size = { width: 401, height: 50 };
  const samplesAt = (x, y) => colorAt(x, y).slice(0, channels);
  const bytes = writePng({ ...size, colorType: channels === 3 ? 2 : 6, filters: [4], samplesAt });
  expect(same((await decode(bytes)).data, paint(size.width, size.height, colorAt).data)).toBe(true);
});

const large = photo(500, 300, { alpha: true });
const largeRows = scanlines({
  ...large,
  samplesAt: (x, y) => [...large.data.subarray((y * 500 + x) * 4, (y * 500 + x + 1) * 4)],
});

test.each([
  ["stored blocks", { level: 0 }, 70_000],
  ["fixed codes", { strategy: zlib.constants.Z_FIXED }, 8192],
  ["no matches", { strategy: zlib.constants.Z_HUFFMAN_ONLY }, 1e9],
  ["one distance", { strategy: zlib.constants.Z_RLE }, 317],
  ["small blocks", { memLevel: 1 }, 33],
  ["the best compression", { level: 9 }, 32768],
])("inflates %s, in chunks of any size", async (_, options, chunkSize) => {
  const bytes = assemble(large, split(zlib.deflateSync(largeRows, options), chunkSize));
  expect(same((await decode(bytes)).data, large.data)).toBe(true);
});

test("copies matches that overlap themselves, at each distance", async () => {
  const level = (x, y) => ((x % (y + 1)) * 37 + y) % 256;
  const bytes = writePng({ width: 700, height: 40, colorType: 0, filters: [0], samplesAt: (x, y) => [level(x, y)] });
  expect(same((await decode(bytes)).data, paint(700, 40, (x, y) => Array(3).fill(level(x, y))).data)).toBe(true);
});

test("gives opaque grey as one plane, and holds only strips", async () => {
  const workspace = await createWorkspace();
  const source = await png.open(
    assemble({ width: 4000, height: 4000, colorType: 0 }, [chunk("IDAT")]),
    workspace.limits,
  );
  expect(source.decode(workspace, { frames: 1 }).picture.shape).toMatchObject({ layout: "gray", alpha: false });
  expect(workspace.arena.used).toBeLessThan(2 ** 20);
});

test("leaves gamma alone, as libvips does", async () => {
  const picture = { width: 4, height: 4, samplesAt: () => [50, 100, 150, 255] };
  const { data } = await decode(writePng(picture, [chunk("gAMA", words(100_000))]));
  expect([...data.subarray(0, 4)]).toEqual([50, 100, 150, 255]);
});

test("reads the profile and EXIF, and repacks with only what it is given", async () => {
  const image = fromRgba(photo(30, 20))
    .withIccProfile("p3")
    .withExif({ IFD0: { Copyright: "Ada" } });
  const bytes = Buffer.concat([await image.png().toBuffer(), Buffer.from("appended")]);
  const { icc, exif, data, repack } = await decode(bytes);
  expect(same(icc, (await sharp(bytes).metadata()).icc)).toBe(true);
  expect(Buffer.from(exif).toString("latin1")).toMatch(/^(II|MM).*Ada/s);

  const bare = Buffer.from(repack({}));
  expect(bare.toString("latin1")).not.toMatch(/Ada|iCCP|appended/);
  expect(same((await toRgba(sharp(bare))).data, data)).toBe(true);
  for (const profile of [icc, icc.slice()]) {
    const kept = await sharp(repack({ icc: profile, exif })).metadata();
    expect(same(kept.icc, icc) && kept.exif.includes("Ada")).toBe(true);
  }
});

test("composites an animation's frames, of any place, blend and disposal", async () => {
  const frame = fc.record({
    left: fc.nat(9),
    top: fc.nat(9),
    width: fc.integer({ min: 1, max: 21 }),
    height: fc.integer({ min: 1, max: 26 }),
    blend: fc.boolean(),
    dispose: fc.constantFrom("none", "background", "previous"),
  });
  const property = fc.asyncProperty(
    fc.array(frame, { minLength: 1, maxLength: 4 }),
    fc.boolean(),
    async (places, interlaced) => {
      const canvas = { width: 30, height: 35, interlaced };
      const frames = places.map((place, i) => ({
        ...place,
        colorAt: (x, y) => [x * 9, y * 9, i * 60, [0, 255, 90][(x + y + i) % 3]],
      }));
      const { data } = await decode(
        writeApng(canvas, frames, { poster: { ...canvas, colorAt: () => [1, 2, 3, 255] } }),
      );
      expect(difference(data, composite(canvas, frames)).largest).toBeLessThanOrEqual(2);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("reads an animation's timing, and stops at the frames that are needed", async () => {
  const canvas = { width: 5, height: 5, colorType: 2 };
  const delays = [
    [1, 4],
    [7, 0],
    [0, 10],
  ];
  const frames = delays.map((delay, i) => ({ ...canvas, delay, colorAt: () => [i, i, i] }));
  const bytes = writeApng(canvas, frames, { plays: 3 });
  const whole = await decode(bytes);
  expect(whole).toMatchObject({ alpha: false, animation: { durations: [250, 70, 100], plays: 3 } });
  expect([0, 100, 200].map((at) => whole.data[at])).toEqual([0, 1, 2]);
  expect((await decode(bytes, { frames: 1 })).data).toEqual(whole.data.subarray(0, 100));
  expect((await decode(whole.repack({}))).data).toEqual(whole.data);
  await expect(decode(bytes, { limits: { frames: 2 } })).rejects.toMatchObject({ code: "too-large" });
});
