import * as fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { encoder } from "../../../src/codecs/jpeg/encode/index.ts";
import { MARKER, segmentsFrom } from "../../../src/codecs/jpeg/segments.ts";
import { difference, paint, toRgba } from "../../support/pictures.ts";
import { encodePlanes, workspace } from "./encoding.ts";

const decode = (bytes) => toRgba(sharp(bytes, { failOn: "warning" }));
const grain = (x, y, plane) =>
  Math.imul(Math.imul(x + 1, 0x9e3779b1) ^ Math.imul(y + plane * 999, 0x85ebca6b), 0x2c1b3c6d) >>> 24;

const PATTERNS = {
  waves: (x, y, plane) => 128 + 40 * Math.sin(x / (9 + plane * 9) + y / 17) + (plane ? 0 : grain(x, y, 0) / 16),
  noise: grain,
  extremes: (x, y, plane) => (grain(x >> (plane + 1), y >> 3, plane) > 127 ? 255 : 0),
  checks: (x, y) => ((x + y) % 2) * 255,
  specks: (x, y, plane) => (grain(x, y, plane) === 0 ? 255 : 90 + ((x + y) % 2) * 9),
  flat: () => 77,
};
const side = fc.integer({ min: 1, max: 70 });
const shapes = fc.record({ width: side, height: side, layout: fc.constantFrom("gray", "ycc", "ycc420") });
const patterns = fc.constantFrom(...Object.keys(PATTERNS));

test("any grey picture comes back almost exactly at quality 100", async () => {
  const property = fc.asyncProperty(side, side, patterns, async (width, height, name) => {
    const copy = await decode(await encodePlanes({ width, height, layout: "gray" }, PATTERNS[name], { quality: 100 }));
    const original = paint(width, height, (x, y) => Array(3).fill(PATTERNS[name](x, y, 0)));
    expect(difference(original.data, copy.data).largest).toBeLessThanOrEqual(2);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["ycc", 1, "4:4:4"],
  ["ycc420", 2, "4:2:0"],
])("%s keeps each plane in its place", async (layout, factor, chromaSubsampling) => {
  const bytes = await encodePlanes({ width: 203, height: 117, layout }, PATTERNS.waves, { quality: 95 });
  const original = paint(203, 117, (x, y) => {
    const luma = PATTERNS.waves(x, y, 0);
    const [cb, cr] = [1, 2].map(
      (plane) => PATTERNS.waves((x + 0.5) / factor - 0.5, (y + 0.5) / factor - 0.5, plane) - 128,
    );
    return [luma + 1.402 * cr, luma - 0.344136 * cb - 0.714136 * cr, luma + 1.772 * cb];
  });
  expect(await sharp(bytes).metadata()).toMatchObject({ chromaSubsampling, isProgressive: false });
  expect(difference(original.data, (await decode(bytes)).data).psnr).toBeGreaterThan(38);
});

async function expectSamePixels(shape, sampleAt, options) {
  const baseline = await encodePlanes(shape, sampleAt, { ...options, progressive: false });
  const progressive = await encodePlanes(shape, sampleAt, { ...options, progressive: true, noiseSeed: 2 });
  expect((await sharp(baseline).metadata()).isProgressive).toBe(false);
  expect((await sharp(progressive).metadata()).isProgressive).toBe(true);
  expect((await decode(progressive)).data.equals((await decode(baseline)).data)).toBe(true);
  return progressive;
}

test("a progressive file has the pixels of the baseline one, whatever lies past the edges", async () => {
  const options = fc.record({ quality: fc.integer({ min: 1, max: 100 }), effort: fc.constantFrom(0, 5, 10) });
  const property = fc.asyncProperty(shapes, patterns, options, async (shape, name, options) => {
    await expectSamePixels(shape, PATTERNS[name], options);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

/** Whether a scan of one component adds a bit to earlier ones. */
function hasRefinement(bytes) {
  return [...segmentsFrom(bytes, 2)].some(({ marker, body }) => marker === MARKER.SOS && body.at(-1) >> 4 > 0);
}

test("scans that refine are right, over many chunks", async () => {
  const mixed = (x, y, plane) => PATTERNS[["waves", "specks", "noise"][Math.floor(x / 100)]](x, y, plane);
  const shape = { width: 251, height: 300, layout: "ycc420" };
  const files = [];
  for (const quality of [85, 95, 100]) files.push(await expectSamePixels(shape, mixed, { quality, effort: 10 }));
  expect(files.some(hasRefinement)).toBe(true);
});

test("more empty blocks in a row than one symbol can count", async () => {
  const sampleAt = (x, y) => (y > 1500 ? x % 256 : 9);
  await expectSamePixels({ width: 1500, height: 1510, layout: "gray" }, sampleAt, { effort: 10 });
});

test("the longest side that browsers read", async () => {
  const bytes = await encodePlanes({ width: encoder.maxSide, height: 1, layout: "ycc420" }, PATTERNS.waves);
  expect(await decode(bytes)).toMatchObject({ width: encoder.maxSide, height: 1 });
});

test("flat greys are exact from quality 90", async () => {
  const ramp = (x) => x >> 3;
  const copy = await decode(await encodePlanes({ width: 2048, height: 8, layout: "gray" }, ramp, { quality: 90 }));
  expect(difference(paint(2048, 8, (x) => Array(3).fill(ramp(x))).data, copy.data).largest).toBe(0);
});

test("memory follows the size of the file, not of the picture", async () => {
  const shape = { width: 600, height: 1200, layout: "gray" };
  await encodePlanes({ ...shape, height: 300 }, PATTERNS.flat);
  const fixed = workspace.arena.used;
  await encodePlanes(shape, PATTERNS.flat);
  expect(workspace.arena.used - fixed).toBeLessThan(40_000);
  const { length } = await encodePlanes(shape, PATTERNS.noise);
  expect(workspace.arena.used - fixed).toBeLessThan(4 * length);
});

test("metadata is written", async () => {
  const tagged = sharp({ create: { width: 1, height: 1, channels: 3, background: "red" } })
    .withIccProfile("p3")
    .withExif({ IFD0: { Copyright: "Someone" } });
  const { icc, exif } = await sharp(await tagged.jpeg().toBuffer()).metadata();
  const metadata = { icc, exif: exif.subarray("Exif\0\0".length) };
  const bytes = await encodePlanes({ width: 9, height: 9, layout: "ycc420" }, PATTERNS.flat, metadata);
  expect(await sharp(bytes).metadata()).toMatchObject({ icc, exif });
});
