import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { webp } from "../../../src/codecs/webp/index.ts";
import { readWebp } from "../../../src/codecs/webp/read-file.ts";
import { DEFAULT_LIMITS } from "../../../src/image/limits.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../../support/pictures.ts";
import { decodeFrames } from "../animation/frames.ts";
import { draw, film, hash, KINDS } from "./drawings.ts";
import { toWebp } from "./write-webp.ts";

const kind = fc.constantFrom(...Object.keys(KINDS));
const side = fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 150 }));
const LOSSY = { lossless: false, quality: 90 };

const read = async (bytes) => (await toRgba(sharp(bytes, { animated: true }))).data;
const alphaOf = (data) => Buffer.from(data.filter((_, i) => i % 4 === 3));
const framesOf = (bytes) => readWebp(bytes, DEFAULT_LIMITS).frames;

async function expectExact(pixels, options = {}) {
  const bytes = await toWebp(pixels, options);
  expect((await read(bytes)).equals(pixels.data)).toBe(true);
  expect(Buffer.from((await decodeFrames(webp, bytes)).data).equals(pixels.data)).toBe(true);
  return bytes;
}

describe("lossless", () => {
  test("is exact in every channel, at any size and effort", async () => {
    const property = fc.asyncProperty(
      kind,
      side,
      side,
      fc.nat(10),
      fc.nat(),
      async (kind, width, height, effort, seed) => {
        await expectExact(draw(kind, width, height, seed), { effort });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test.each([
    [16383, 1],
    [1, 16383],
    [16383, 18],
  ])("is exact at %i x %i", async (width, height) => {
    await expectExact(draw("text", width, height));
  });

  test("copies from as far back as the window reaches, and no further", async () => {
    const [width, height] = [1024, 3100];
    const data = new Uint8Array(width * height * 4).fill(255);
    const row = draw("noise", width, 1).data;
    for (const y of [0, 1023, 2047, 3070]) data.set(row, y * width * 4);
    const bytes = await expectExact({ data, width, height });
    expect(bytes.length / row.length).toBeLessThan(3);
  });

  test.each(["photo", "gray", "text", "sixteen", "many"])("of %s is about as small as sharp's", async (kind) => {
    const pixels = draw(kind, 320, 320);
    const { length } = await fromRgba(pixels).webp({ lossless: true }).toBuffer();
    expect((await toWebp(pixels)).length / length).toBeLessThan(1.15);
  });

  test("is smaller for more effort", async () => {
    const [least, usual, most] = await Promise.all(
      [0, 4, 10].map((effort) => toWebp(draw("photo", 256, 256), { effort })),
    );
    expect(usual.length).toBeLessThan(least.length);
    expect(most.length).toBeLessThanOrEqual(usual.length);
  });
});

describe("lossy", () => {
  test("keeps alpha exactly, at any size", async () => {
    const property = fc.asyncProperty(kind, side, side, async (kind, width, height) => {
      const pixels = draw(kind, width, height);
      expect(alphaOf(await read(await toWebp(pixels, LOSSY))).equals(alphaOf(pixels.data))).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  test("keeps the colour under alpha", async () => {
    const pixels = photo(131, 97, { alpha: true });
    expect(difference(await read(await toWebp(pixels, LOSSY)), pixels.data).psnr).toBeGreaterThan(37);
  });

  test("writes no alpha where all is opaque", async () => {
    for (const options of [LOSSY, {}])
      expect((await sharp(await toWebp(photo(40, 40), options)).metadata()).hasAlpha).toBe(false);
  });

  test.each([16, 21])("hidden colour costs nothing, and does not bleed into edges at %i", async (start) => {
    const shows = (x, y) => [x, y].every((place) => place >= start && place < start + 32);
    const logo = (hidden) => paint(80, 80, (x, y) => (shows(x, y) ? [220, 30, 40] : [...hidden(x, y), 0]));
    const clean = logo(() => [0, 0, 0]);
    const bytes = await toWebp(
      logo((x, y) => [0, hash(x, y) & 255, 255]),
      LOSSY,
    );
    expect(bytes).toEqual(await toWebp(clean, LOSSY));
    expect(difference(await read(bytes), clean.data).largest).toBeLessThan(10);
  });
});

describe("animation", () => {
  const extent = fc.nat(40);
  const patches = fc.array(fc.record({ kind, left: extent, top: extent, width: extent, height: extent }), {
    minLength: 1,
    maxLength: 4,
  });
  const films = fc
    .tuple(kind, fc.integer({ min: 1, max: 50 }), fc.integer({ min: 1, max: 50 }), patches)
    .map((args) => film(...args));

  test("lossless is exact", async () => {
    await fc.assert(
      fc.asyncProperty(films, async (pixels) => void (await expectExact(pixels))),
      { seed: 1, numRuns: 80 },
    );
  });

  test("lossy keeps alpha exactly", async () => {
    const property = fc.asyncProperty(films, async (pixels) => {
      expect(alphaOf(await read(await toWebp(pixels, LOSSY))).equals(alphaOf(pixels.data))).toBe(true);
    });
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  const moving = film("gray", 96, 80, [
    { kind: "flat", left: 31, top: 21, width: 10, height: 6 },
    { kind: "flat", left: 0, top: 0, width: 0, height: 0 },
    { kind: "gray", left: 50, top: 40, width: 46, height: 40 },
  ]);

  test.each([{}, LOSSY])("keeps timing and plays, and codes only what changed, with %o", async (options) => {
    const bytes = await toWebp(moving, { ...options, animation: { durations: [20, 1500, 70, 33], plays: 3 } });
    expect(await sharp(bytes).metadata()).toMatchObject({ pages: 4, delay: [20, 1500, 70, 33], loop: 3 });
    expect(difference(await read(bytes), moving.data).psnr).toBeGreaterThan(35);
    expect(framesOf(bytes).slice(1, 3)).toMatchObject([
      { left: 30, top: 20, width: 11, height: 7 },
      { width: 1, height: 1 },
    ]);
  });

  test.each([{}, LOSSY])("holds no more for many frames than for few, with %o", async (options) => {
    const whole = { kind: "flat", left: 0, top: 0, width: 64, height: 64 };
    const memory = 2 ** 20;
    const bytes = await toWebp(film("flat", 64, 64, Array(100).fill(whole)), options, { memory });
    // The decoded frames count too.
    const limits = { memory: memory + 101 * 64 * 64 * 4 };
    expect((await decodeFrames(webp, bytes, { limits })).shape.frames).toBe(101);
  });
});
