import sharp from "sharp";
import { expect, test } from "vitest";
import { deadLeaves } from "../../../bench/support/drawings.js";
import { ssimulacra2 } from "../../../bench/support/ssimulacra2.js";
import { quantizations } from "../../../src/codecs/jpeg/encode/quantization.ts";
import { createPool, pipeline } from "../../../src/index.ts";
import { fromRgba, paint, random } from "../../support/pictures.ts";

const pool = createPool({ workers: 0 });
const compress = async (input, options) =>
  (
    await pipeline()
      .compress({ format: "jpeg", ...options })
      .run(input, { pool })
  ).bytes;
const isProgressive = async (bytes) => (await sharp(bytes).metadata()).isProgressive;

const leaves = await deadLeaves(320, 256);

/** Lines of black strokes on white, about the size of print. */
function print(width, height) {
  const next = random(1);
  const glyphs = Array.from({ length: 999 }, () => Math.floor(next() * 2 ** 21));
  const isInk = (x, y) => {
    const glyph = glyphs[(Math.floor(x / 7) + 61 * Math.floor(y / 15)) % glyphs.length];
    return (
      x % 7 < 6 && y % 15 < 9 && (x % 7 === 0 || y % 3 === 0) && (glyph >> (((x % 7) >> 1) + 3 * ((y % 15) >> 1))) & 1
    );
  };
  return fromRgba(paint(width, height, (x, y) => Array(3).fill(isInk(x, y) ? 20 : 255)))
    .png()
    .toBuffer();
}

test("no step or margin grows with quality, and every quality has steps of its own", () => {
  for (let quality = 2; quality <= 100; quality++) {
    const [lower, higher] = [quality - 1, quality].map((each) =>
      ["ycc420", "ycc"]
        .flatMap((layout) => quantizations(each, { layout, width: 800 }))
        .flatMap(({ steps, margins }) => [...steps, ...margins]),
    );
    expect(higher.every((value, i) => value >= 1 && value <= lower[i])).toBe(true);
    expect(higher).not.toEqual(lower);
  }
});

test("wide pictures have finer steps, down to a floor", () => {
  const stepsAt = (width) => quantizations(50, { layout: "gray", width })[0].steps.reduce((sum, step) => sum + step);
  expect(stepsAt(1500)).toBe(stepsAt(96));
  expect(stepsAt(2000)).toBeLessThan(stepsAt(1500));
  expect(stepsAt(3000)).toBeLessThan(stepsAt(2000));
  expect(stepsAt(60000)).toBe(stepsAt(3000));
});

test("bytes grow with quality", async () => {
  const sizes = [];
  for (let quality = 1; quality <= 100; quality++) sizes.push((await compress(leaves, { quality })).length);
  expect(sizes).toEqual(sizes.toSorted((a, b) => a - b));
});

test.each([
  ["a photo", leaves],
  ["print", await print(320, 256)],
])("%s looks better than sharp's default in a twentieth fewer bytes", async (_, picture) => {
  const theirs = await sharp(picture).jpeg().toBuffer();
  let ours = theirs;
  for (let quality = 90; ours.length > 0.95 * theirs.length; quality--) ours = await compress(picture, { quality });
  expect(await ssimulacra2(picture, ours)).toBeGreaterThan(await ssimulacra2(picture, theirs));
});

test("more effort gives fewer bytes that look about the same", async () => {
  const files = [];
  for (const effort of [4, 5, 7, 10]) files.push(await compress(leaves, { effort }));
  const [plain, pruned, progressive, searched] = files.map(({ length }) => length);
  expect(pruned).toBeLessThan(plain);
  expect(progressive).toBeLessThan(pruned);
  expect(searched).toBeLessThanOrEqual(progressive);
  expect(await ssimulacra2(leaves, files[3])).toBeGreaterThan((await ssimulacra2(leaves, files[0])) - 1);
});

test("a high effort is progressive where that is smaller, unless told otherwise", async () => {
  const tiny = await deadLeaves(16, 16);
  expect(await isProgressive(await compress(leaves, {}))).toBe(false);
  expect(await isProgressive(await compress(leaves, { effort: 7 }))).toBe(true);
  expect(await isProgressive(await compress(leaves, { effort: 7, progressive: false }))).toBe(false);
  expect(await isProgressive(await compress(tiny, { effort: 7 }))).toBe(false);
  expect(await isProgressive(await compress(tiny, { progressive: true }))).toBe(true);
});

test("subsampling is as asked", async () => {
  for (const subsampling of ["4:2:0", "4:4:4"]) {
    expect((await sharp(await compress(leaves, { subsampling })).metadata()).chromaSubsampling).toBe(subsampling);
  }
});
