// Profiles and EXIF as they come in files, through the whole pipeline.

import { deflateSync } from "node:zlib";
import sharp from "sharp";
import { expect, test } from "vitest";
import { writeChunk } from "../../src/codecs/png/chunks.ts";
import { ascii, concat } from "../../src/image/bytes.ts";
import { createPool, inspect, pipeline } from "../../src/index.ts";
import { difference, fromRgba, photo, toRgba } from "../support/pictures.ts";
import { CURVE_PROFILES } from "./profiles.ts";

const pool = createPool({ workers: 0 });
const decode = (file) => pipeline().compress({ format: "rgba" }).run(file, { pool });
const pixels = photo(150, 100);

const AFTER_HEADER = 33;
const withProfile = (png, icc) =>
  concat([
    png.subarray(0, AFTER_HEADER),
    writeChunk("iCCP", ascii("a\0\0"), deflateSync(icc)),
    png.subarray(AFTER_HEADER),
  ]);

test.each(["p3", "cmyk"])("a %s JPEG comes out in sRGB", async (profile) => {
  const file = await fromRgba(pixels).removeAlpha().withIccProfile(profile).jpeg({ quality: 95 }).toBuffer();
  const { bytes, warnings } = await decode(file);
  expect(difference(bytes, (await toRgba(sharp(file))).data).psnr).toBeGreaterThan(42);
  expect(warnings).toEqual([]);
});

test("a grey profile applies to a grey PNG with alpha", async () => {
  const png = await fromRgba(photo(60, 40, { alpha: true }))
    .toColourspace("b-w")
    .png()
    .toBuffer();
  const file = withProfile(png, CURVE_PROFILES.gray);
  const { bytes, warnings } = await decode(file);
  expect(difference(bytes, (await toRgba(sharp(file))).data).largest).toBeLessThanOrEqual(1);
  expect(difference(bytes, (await decode(png)).bytes).largest).toBeGreaterThan(10);
  expect(warnings).toEqual([]);
});

test("a grey profile on a colour PNG is ignored, with a warning", async () => {
  const { bytes, warnings } = await decode(withProfile(await fromRgba(pixels).png().toBuffer(), CURVE_PROFILES.gray));
  expect(bytes).toEqual(pixels.data);
  expect(warnings).toEqual([expect.stringMatching(/is for GRAY/)]);
});

test("keep holds on to a wide profile and the copyright, and to nothing else", async () => {
  const exif = { IFD0: { Copyright: "Ada", Make: "Acme" } };
  const file = await fromRgba(pixels).withIccProfile("p3").withExif(exif).jpeg().toBuffer();
  const steps = pipeline()
    .resize({ width: 75 })
    .compress({ quality: 95, keep: ["profile", "copyright"] });
  const { bytes } = await steps.run(file, { pool });
  const { profile, exif: kept } = await inspect(bytes);
  expect([profile, kept]).toEqual([expect.stringMatching(/P3/), { orientation: 1, copyright: "Ada" }]);
  const [actual, expected] = await Promise.all([toRgba(sharp(bytes)), toRgba(sharp(file).resize(75))]);
  expect(difference(actual.data, expected.data).psnr).toBeGreaterThan(34);
});
