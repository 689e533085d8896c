import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { webp } from "../../../src/codecs/webp/index.ts";
import { readWebp } from "../../../src/codecs/webp/read-file.ts";
import { writeWebp } from "../../../src/codecs/webp/write-file.ts";
import { PixmillError } from "../../../src/errors/pixmill-error.ts";
import { DEFAULT_LIMITS } from "../../../src/image/limits.ts";
import { difference, fromRgba, photo, toRgba } from "../../support/pictures.ts";
import { decodeFrames } from "../animation/frames.ts";
import { draw, film, hash, KINDS } from "./drawings.ts";

const decode = (bytes, options = {}) => decodeFrames(webp, bytes, options);
const parse = (bytes) => readWebp(bytes, DEFAULT_LIMITS);
const bySharp = async (bytes) => (await toRgba(sharp(bytes, { animated: true }))).data;
const compare = async (bytes) => difference((await decode(bytes)).data, await bySharp(bytes));
const alphaOf = (data) => Buffer.from(data.filter((_, i) => i % 4 === 3));

function animated(options) {
  const patch = (kind, left) => ({ kind, left, top: 5, width: 17, height: 20 });
  const { data, width, height } = film("gray", 48, 40, [patch("cutout", 3), patch("flat", 20)]);
  const raw = { width, height: height * 3, channels: 4 as const, pageHeight: height };
  return sharp(data, { raw })
    .webp({ delay: [40, 500, 90], loop: 2, ...options })
    .toBuffer();
}

const lossless = await fromRgba(draw("photo", 70, 50))
  .webp({ lossless: true })
  .toBuffer();
const translucent = await fromRgba(photo(37, 35, { alpha: true }))
  .webp()
  .toBuffer();

test("reads lossless files exactly", async () => {
  const side = fc.integer({ min: 1, max: 130 });
  const property = fc.asyncProperty(
    fc.constantFrom(...Object.keys(KINDS)),
    side,
    side,
    fc.nat(5),
    async (kind, width, height, effort) => {
      const bytes = await fromRgba(draw(kind, width, height))
        .webp({ lossless: true, effort })
        .toBuffer();
      expect((await bySharp(bytes)).equals((await decode(bytes)).data)).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

test("an opaque lossy still stays planar on its way to 4:2:0", async () => {
  const source = await decode(await fromRgba(photo(40, 30)).webp().toBuffer(), { chromaDensity: { x: 0.5, y: 0.5 } });
  expect(source).toMatchObject({ alpha: false, lossless: false, shape: { layout: "ycc420" } });
});

test("reads lossy files with alpha", async () => {
  expect(alphaOf((await decode(translucent)).data)).toEqual(alphaOf(await bySharp(translucent)));
  expect((await compare(translucent)).psnr).toBeGreaterThan(42);
});

test.each([0, 1, 2, 3])("reads plain alpha with filter %i", async (filter) => {
  const file = parse(translucent);
  const alphaPayload = Uint8Array.from({ length: 1 + 37 * 35 }, (_, i) => (i ? hash(i) : filter << 2));
  const bytes = writeWebp({ ...file, frames: [{ ...file.frames[0], alphaPayload }] });
  expect(alphaOf((await decode(bytes)).data)).toEqual(alphaOf(await bySharp(bytes)));
});

describe("animation", () => {
  test("has its frames, timing and plays", async () => {
    const bytes = await animated({ lossless: true });
    expect((await decode(bytes)).animation).toEqual({ durations: [40, 500, 90], plays: 2 });
    expect((await compare(bytes)).largest).toBe(0);
    expect((await compare(await animated({}))).psnr).toBeGreaterThan(42);
    expect((await decode(bytes, { frames: 1 })).data).toHaveLength(48 * 40 * 4);
    await expect(decode(bytes, { limits: { frames: 2 } })).rejects.toMatchObject({ code: "too-large" });
  });

  test("blends and disposes as libwebp does", async () => {
    const [patch] = parse(
      await fromRgba(draw("cutout", 30, 20))
        .webp({ lossless: true })
        .toBuffer(),
    ).frames;
    const even = fc.nat(10).map((n) => 2 * n);
    const place = fc.record({
      left: even,
      top: even,
      blend: fc.boolean(),
      dispose: fc.constantFrom("none" as const, "background" as const),
    });
    const property = fc.asyncProperty(fc.array(place, { minLength: 1, maxLength: 4 }), async (places) => {
      const frames = places.map((place) => ({ ...patch, ...place, duration: 50 }));
      // libwebp's blending rounds down, by a level or two each time.
      expect((await compare(writeWebp({ width: 50, height: 40, frames, plays: 0 }))).largest).toBeLessThan(5);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

test("reads a profile and EXIF, and repacks without them or what follows the end", async () => {
  const tagged = await fromRgba(photo(20, 20))
    .withIccProfile("p3")
    .withExif({ IFD0: { Copyright: "Ada" } })
    .webp()
    .toBuffer();
  const source = await decode(Buffer.concat([tagged, Buffer.from("a video")]));
  expect(Buffer.from(source.icc)).toEqual((await sharp(tagged).metadata()).icc);
  expect(Buffer.from(source.exif).toString("latin1")).toMatch(/^(II|MM).*Ada/s);

  const bare = source.repack({});
  expect(Buffer.from(bare).toString("latin1")).not.toMatch(/VP8X|ICCP|Ada|a video/);
  expect((await decode(bare)).data).toEqual(source.data);
  const { icc, exif } = await sharp(source.repack(source)).metadata();
  expect(icc).toEqual(Buffer.from(source.icc));
  expect(exif.includes("Ada")).toBe(true);
});

test("repacks alpha and animations unchanged", async () => {
  for (const bytes of [lossless, translucent, await animated({})]) {
    const source = await decode(bytes);
    expect(await bySharp(source.repack({}))).toEqual(await bySharp(bytes));
    expect((await decode(source.repack({}))).animation).toEqual(source.animation);
  }
});

describe("damage", () => {
  test("a file that is cut short is refused, unless asked for what is there", async () => {
    const cut = lossless.subarray(0, Math.floor(lossless.length * 0.7));
    await expect(decode(cut)).rejects.toMatchObject({ code: "truncated" });
    await expect(decode(lossless.subarray(0, 22))).rejects.toMatchObject({ code: "truncated" });
    const { data, warnings } = await decode(cut, { partial: true });
    expect(warnings[0]).toMatch(/cut short/);
    expect(data.slice(0, 70 * 20 * 4)).toEqual((await decode(lossless)).data.slice(0, 70 * 20 * 4));
  });

  test("data that ends early within a whole file is corrupt", async () => {
    const file = parse(lossless);
    const frames = [{ ...file.frames[0], payload: file.frames[0].payload.subarray(0, -20) }];
    await expect(decode(writeWebp({ ...file, frames }))).rejects.toMatchObject({ code: "corrupt" });
  });

  test("any mutation gives a picture or a PixmillError", async () => {
    const indexed = await fromRgba(draw("four", 40, 30))
      .webp({ lossless: true })
      .toBuffer();
    const files = fc.constantFrom(lossless, indexed, translucent, await animated({ lossless: true }));
    const place = fc.oneof(fc.integer({ min: 12, max: 150 }), fc.nat());
    const property = fc.asyncProperty(files, place, fc.nat(255), fc.boolean(), async (file, at, value, partial) => {
      const bytes = new Uint8Array(file).with(at % file.length, value);
      await decode(bytes, { partial, limits: { memory: 2 ** 21 } }).catch((error) =>
        expect(error).toBeInstanceOf(PixmillError),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 400 });
  });
});
