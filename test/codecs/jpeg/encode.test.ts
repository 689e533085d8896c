import fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { difference, paint, toRgba } from "../../support/pictures.ts";
import { encodePlanes } from "./encoding.ts";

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
  await fc.assert(property, { seed: 1, numRuns: 150 });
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

test("a progressive file has the pixels of the baseline one, whatever lies past the edges", async () => {
  const property = fc.asyncProperty(
    shapes,
    patterns,
    fc.integer({ min: 1, max: 100 }),
    async (shape, name, quality) => {
      const baseline = await encodePlanes(shape, PATTERNS[name], { quality });
      const progressive = await encodePlanes(shape, PATTERNS[name], { quality, progressive: true, noiseSeed: 2 });
      expect((await sharp(progressive).metadata()).isProgressive).toBe(true);
      expect((await decode(progressive)).data.equals((await decode(baseline)).data)).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
