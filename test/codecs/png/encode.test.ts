import * as fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { difference, fromRgba, paint, photo, random, toRgba } from "../../support/pictures.ts";
import { decode, encode, same } from "./run-png.ts";
import { chunksOf } from "./write-png.ts";

const read = async (bytes) => (await toRgba(sharp(bytes, { ignoreIcc: true }))).data;
const formatOf = (bytes) => ({ depth: bytes[24], colorType: bytes[25] });
const gray = (level, alpha = 255) => [level, level, level, alpha];
const colorsOf = (data) => new Set(new Uint32Array(new Uint8Array(data).buffer));

/** Rows of glyphs from a small font, on a flat ground. */
function screenshot(width, height) {
  const next = random(3);
  const font = Array.from({ length: 30 * 96 }, () => (next() < 0.6 ? 250 : next() * 250));
  const text = Array.from({ length: 9973 }, () => Math.floor(next() * 30));
  return paint(width, height, (x, y) => {
    const glyph = text[((x >> 3) + Math.floor(y / 16) * 331) % text.length];
    const ink = y % 16 < 12 && x % 200 < 110 ? font[glyph * 96 + (y % 16) * 8 + (x % 8)] : 250;
    return [ink, ink, ink + (glyph % 5)];
  });
}

test.each([
  ["black and white", 0, 1, (x, y) => gray(((x ^ y) & 1) * 255)],
  ["four even greys", 0, 2, (x) => gray((x % 4) * 85)],
  ["sixteen even greys", 0, 4, (x) => gray((x % 16) * 17)],
  ["three odd greys", 3, 2, (x) => gray((x % 3) * 7)],
  ["many greys", 0, 8, (x, y) => gray(x + y)],
  ["one colour", 3, 1, () => [1, 2, 3]],
  ["256 colours, some translucent", 3, 8, (x, y) => [x % 16, y % 16, 0, x % 16 ? 255 : y % 16]],
  ["257 colours, the last at the end", 2, 8, (x, y) => [x % 16, y % 16, Number(x + y === 129)]],
  ["greys with alpha", 4, 8, (x, y) => gray(x * 3, y * 3)],
  ["greys with alpha, and a late colour", 6, 8, (x, y) => (x + y === 129 ? [1, 2, 3] : gray(x * 3, y * 3))],
  ["opaque colours", 2, 8, (x, y) => [x, y, x ^ y]],
  ["opaque colours, and a late hole", 6, 8, (x, y) => [x, y, x ^ y, x + y === 129 ? 254 : 255]],
  ["a clear margin, then opaque colours", 6, 8, (x, y) => (y < 20 ? [0, 0, 0, 0] : [x, y, x ^ y])],
])("writes %s exactly, as colour type %i at %i bits", async (_, colorType, depth, colorAt) => {
  const pixels = paint(61, 70, colorAt);
  for (const layout of pixels.data.every((byte, i) => byte === (i % 4 === 3 ? 255 : pixels.data[i & ~3]))
    ? ["rgba", "gray"]
    : ["rgba"]) {
    const bytes = await encode(pixels, { layout, alpha: layout === "rgba" });
    expect(formatOf(bytes)).toEqual({ colorType, depth });
    expect(same(await read(bytes), pixels.data)).toBe(true);
  }
});

test("any picture comes back exactly, at any effort", async () => {
  const settings = fc.record({
    width: fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 400 })),
    height: fc.integer({ min: 1, max: 120 }),
    levels: fc.constantFrom(1, 2, 3, 6, 256),
    change: fc.constantFrom(0.002, 0.1, 1),
    alpha: fc.boolean(),
    effort: fc.integer({ min: 0, max: 10 }),
  });
  const property = fc.asyncProperty(settings, async ({ width, height, levels, change, alpha, effort }) => {
    const next = random(width);
    let color = [0, 0, 0];
    const pixels = paint(width, height, () => {
      if (next() < change) color = Array.from({ length: alpha ? 4 : 3 }, () => Math.floor(next() * levels));
      return color;
    });
    const bytes = await encode(pixels, { alpha, effort });
    expect(same(await read(bytes), pixels.data)).toBe(true);
    expect(same((await decode(bytes)).data, pixels.data)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test.each([
  ["rows longer than deflate's window", photo(12_000, 20, { alpha: true })],
  ["several IDAT chunks", photo(1000, 800)],
])("writes %s", async (_, pixels) => {
  expect(same(await read(await encode(pixels)), pixels.data)).toBe(true);
});

test.each([
  ["photo", photo(400, 300), 0.8],
  ["screenshot", screenshot(900, 400), 1],
])("a %s is smaller than sharp's, and more effort makes it smaller still", async (_, pixels, share) => {
  const sizes = [];
  for (const effort of [0, 4, 8]) sizes.push((await encode(pixels, { effort })).length);
  expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
  expect(sizes[1]).toBeLessThan(share * (await fromRgba(pixels).removeAlpha().png().toBuffer()).length);
});

test("writes a profile and EXIF, and is never grey with an RGB profile", async () => {
  const { icc } = await sharp(await fromRgba(photo(2, 2)).withIccProfile("p3").png().toBuffer()).metadata();
  const exif = Buffer.from("4d4d002a00000008000101120003000000010006000000000000", "hex");
  const pixels = paint(40, 40, (x, y) => gray(x * 6, y * 6));
  const bytes = await encode(pixels, { icc, exif });
  const metadata = await sharp(bytes).metadata();
  expect(chunksOf(bytes).map(({ type }) => type)).toEqual(["IHDR", "iCCP", "eXIf", "IDAT", "IEND"]);
  expect([same(metadata.icc, icc), metadata.orientation, formatOf(bytes).colorType]).toEqual([true, 6, 6]);
});

test.each([2, 3, 16, 100, 256])(
  "a palette of %i has no more, and keeps clear and opaque pixels so",
  async (palette) => {
    const pixels = photo(150, 100, { alpha: true });
    const bytes = await encode(pixels, { palette });
    const data = await read(bytes);
    expect(formatOf(bytes).colorType).toBe(3);
    expect(colorsOf(data).size).toBeLessThanOrEqual(palette);
    const kept = palette > 2 ? [0, 255] : [0];
    expect(data.every((byte, i) => i % 4 < 3 || !kept.includes(pixels.data[i]) || byte === pixels.data[i])).toBe(true);
  },
);

test("a photo's palette is about as faithful as sharp's", async () => {
  const pixels = photo(400, 300);
  const blurred = async (image) => (await toRgba(image.blur(1.5))).data;
  const original = await blurred(fromRgba(pixels));
  const ours = difference(await blurred(sharp(await encode(pixels, { palette: 256 }))), original);
  const theirs = difference(await blurred(sharp(await fromRgba(pixels).png({ palette: true }).toBuffer())), original);
  expect(ours.psnr).toBeGreaterThan(theirs.psnr - 1);
});

test("dithering keeps a gradient's tone", async () => {
  const data = await read(
    await encode(
      paint(256, 64, (x) => gray(x)),
      { palette: 8 },
    ),
  );
  for (let x = 32; x < 224; x++) {
    let sum = 0;
    for (let y = 0; y < 64; y++) sum += data[(y * 256 + x) * 4];
    // Without dithering it would be off by as much as 16.
    expect(Math.abs(sum / 64 - x)).toBeLessThan(9);
  }
});

test("a palette leaves few colours, and flat areas among many, as they are", async () => {
  const few = paint(50, 50, (x, y) => [x % 10, y % 10, 7, 1 + (x % 2)]);
  expect(same(await read(await encode(few, { palette: 100 })), few.data)).toBe(true);

  const mixed = photo(300, 300);
  const flat = paint(300, 50, () => [253, 251, 247]).data;
  mixed.data.set(flat, 300 * 100 * 4);
  const data = await read(await encode(mixed, { palette: 32 }));
  expect(same(data.subarray(300 * 100 * 4, 300 * 150 * 4), flat)).toBe(true);
});
