import sharp from "sharp";
import { rgbaToThumbHash, thumbHashToRGBA } from "thumbhash";
import { describe, expect, test } from "vitest";
import { hashDistance } from "../../src/index.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";
import { changed, scene, tag } from "./support.ts";

const analysisOf = async (input) => (await tag(input)).analysis;

test.each([
  [96, 64, false],
  [50, 100, false],
  [64, 64, false],
  [100, 9, false],
  [90, 70, true],
  [30, 100, true],
])("the ThumbHash of %i by %i, alpha %s, decodes as the reference's does", async (width, height, alpha) => {
  const pixels = photo(width, height, { alpha });
  const hash = Buffer.from((await analysisOf(pixels)).thumbhash, "base64");
  const reference = rgbaToThumbHash(width, height, pixels.data);
  const [actual, expected] = [hash, reference].map(thumbHashToRGBA);
  expect([hash.length, actual.w, actual.h]).toEqual([reference.length, expected.w, expected.h]);
  expect(difference(actual.rgba, expected.rgba).psnr).toBeGreaterThan(36);
});

test.each([false, true])("the placeholder is a tiny copy, alpha %s", async (alpha) => {
  const pixels = photo(120, 72, { alpha });
  const file = await (alpha ? fromRgba(pixels) : fromRgba(pixels).removeAlpha()).png().toBuffer();
  const { placeholder } = await analysisOf(file);
  const response = await fetch(placeholder);
  const image = sharp(await response.bytes());
  expect(response.headers.get("content-type")).toBe(`image/${(await image.metadata()).format}`);
  const actual = await toRgba(image);
  const expected = await toRgba(fromRgba(pixels).resize(actual.width, actual.height, { fit: "fill" }));
  expect(placeholder.length).toBeLessThan(700);
  expect(actual.width / actual.height).toBeCloseTo(120 / 72, 0);
  expect(difference(actual.data, expected.data).psnr).toBeGreaterThan(26);
});

describe("the perceptual hash", () => {
  const original = scene(1);

  test.each(
    Object.entries({
      blurred: (image) => image.blur(4),
      darkened: (image) => image.removeAlpha().linear(0.3, 0),
      greyed: (image) => image.grayscale(),
      shrunk: (image) => image.resize(90),
      stretched: (image) => image.resize(300, 400, { fit: "fill" }),
    }),
  )("pairs a copy that is %s and recompressed with its original", async (_, change) => {
    const copy = await change(fromRgba(original)).jpeg({ quality: 30 }).toBuffer();
    expect(hashDistance((await analysisOf(original)).hash, (await analysisOf(copy)).hash)).toBeLessThanOrEqual(6);
  });

  test("keeps different pictures apart", async () => {
    const hashes = [];
    for (let seed = 1; seed <= 8; seed++) hashes.push((await analysisOf(scene(seed, 320, 240))).hash);
    const distances = hashes.flatMap((a, i) => hashes.slice(0, i).map((b) => hashDistance(a, b)));
    expect(Math.min(...distances)).toBeGreaterThan(14);
  });

  test("is steady for a symmetric logo, and sees a white one", async () => {
    const ring = (color, inner) =>
      paint(200, 200, (x, y) => {
        const radius = Math.hypot(x - 99.5, y - 99.5);
        return radius > inner && radius < 80 ? color : [0, 0, 0, 0];
      });
    const black = ring([0, 0, 0], 50);
    const flattened = await changed(black, (image) => image.flatten({ background: "white" }).resize(133));
    const inputs = [
      black,
      await fromRgba(flattened).jpeg({ quality: 40 }).toBuffer(),
      ring([255, 255, 255], 50),
      ring([255, 255, 255], 0),
    ];
    const [a, b, white, disc] = await Promise.all(inputs.map(async (input) => (await analysisOf(input)).hash));
    expect(hashDistance(a, b)).toBeLessThanOrEqual(2);
    expect(white).toBe(a);
    expect(disc).not.toBe(white);
  });
});

test("hashDistance counts differing bits, and refuses what is not a hash", () => {
  expect(hashDistance("0000000000000000", "ffffffffffffffff")).toBe(64);
  expect(hashDistance("8000000100000003", "0000000000000001")).toBe(3);
  expect(() => hashDistance("0000000000000000", undefined)).toThrow(/second hash must be an analysis.hash/);
});
