// The AVIF adapter beside an independent encoder and decoder.
import sharp from "sharp";
import { expect, test } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { avif } from "../../src/plugins/avif.ts";
import { difference, fromRgba, photo, toRgba } from "../support/pictures.ts";
import { decode } from "./cards.ts";

const pool = createPool({ workers: 0, codecs: [avif] });
const pixels = photo(97, 61, { alpha: true });

test.each([
  [1, 8],
  [5, 8],
  [6, 10],
  [7, 12],
])("sharp's AVIF in Display P3, with orientation %i and %i bits, is read", async (orientation, bitdepth) => {
  const tagged = () => fromRgba(pixels).withMetadata({ orientation }).withIccProfile("p3");
  const file = await tagged().avif({ quality: 95, effort: 0, bitdepth }).toBuffer();
  const expected = await toRgba(sharp(await tagged().png().toBuffer()).autoOrient());
  const picture = await decode(file, { pool });
  expect(picture).toMatchObject({ width: expected.width, height: expected.height });
  expect(difference(picture.data, expected.data).psnr).toBeGreaterThan(40);
});

test("sharp reads our AVIF, with its alpha, profile and EXIF", async () => {
  const source = await fromRgba(pixels)
    .withExif({ IFD0: { Copyright: "Ada" } })
    .withIccProfile("p3")
    .png()
    .toBuffer();
  const steps = pipeline().compress({ format: "avif", quality: 95, keep: ["copyright", "profile"] });
  const { bytes } = await steps.run(source, { pool });
  const { icc, exif } = await sharp(bytes).metadata();
  expect(icc).toEqual((await sharp(source).metadata()).icc);
  expect(exif.includes("Ada")).toBe(true);
  expect(difference((await toRgba(sharp(bytes))).data, pixels.data).psnr).toBeGreaterThan(38);
});

test("sharp reads our lossless AVIF exactly", async () => {
  const { bytes } = await pipeline().compress({ format: "avif", lossless: true }).run(pixels, { pool });
  expect(difference((await toRgba(sharp(bytes))).data, pixels.data).largest).toBe(0);
});
