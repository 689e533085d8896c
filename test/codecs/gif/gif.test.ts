import * as fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { gif } from "../../../src/codecs/gif/index.ts";
import { PixmillError } from "../../../src/errors/pixmill-error.ts";
import { difference, fromRgba, photo, random, toRgba } from "../../support/pictures.ts";
import { composite, decodeFrames } from "../animation/frames.ts";
import { PALETTE, writeGif } from "./write-gif.ts";

const decode = (bytes, options = {}) => decodeFrames(gif, bytes, options);
const size = { width: 20, height: 20 };
const plain = { ...size, indexAt: (x, y) => (x * y) % 16 };

test.each([
  [1, 1, {}],
  [333, 217, {}],
  [97, 61, { progressive: true }],
  [64, 40, { colours: 2 }],
])("reads sharp's %i x %i with %o exactly", async (width, height, options) => {
  for (const alpha of [false, true]) {
    const bytes = await fromRgba(photo(width, height, { alpha }))
      .gif({ effort: 1, ...options })
      .toBuffer();
    expect(difference((await decode(bytes)).data, (await toRgba(sharp(bytes))).data).largest).toBe(0);
  }
});

test("reads long strings, and goes on with a full table", async () => {
  const next = random(1);
  const indexAt = (_, y) => (y < 100 ? 3 : Math.floor(next() * 16));
  const bytes = writeGif({ width: 300, height: 200 }, [{ width: 300, height: 200, indexAt }]);
  expect(difference((await decode(bytes)).data, (await toRgba(sharp(bytes))).data).largest).toBe(0);
});

test("composites frames of any place, interlace and disposal", async () => {
  const side = fc.integer({ min: 1, max: 20 });
  const frame = fc.record({
    left: fc.nat(22),
    top: fc.nat(22),
    width: side,
    height: side,
    interlaced: fc.boolean(),
    transparent: fc.option(fc.nat(15), { nil: undefined }),
    disposal: fc.nat(4),
  });
  const property = fc.asyncProperty(fc.array(frame, { maxLength: 5 }), async (later) => {
    const frames = [{ ...size, left: 0, top: 0, disposal: 1, transparent: undefined }, ...later].map((frame, n) => {
      const indexAt = (x, y) => (x + 3 * y + n) % 18;
      const colorAt = (x, y) =>
        indexAt(x, y) === frame.transparent ? [0, 0, 0, 0] : [...(PALETTE[indexAt(x, y)] ?? [0, 0, 0]), 255];
      const dispose = ["none", "none", "background", "previous", "previous"][frame.disposal];
      return { ...frame, indexAt, colorAt, dispose, blend: true };
    });
    expect(composite(size, frames).equals((await decode(writeGif(size, frames))).data)).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("times and loops as browsers do", async () => {
  const frames = [0, 1, 2, 150].map((delay) => ({ ...plain, delay }));
  const animation = async (repeats) => (await decode(writeGif({ ...size, repeats }, frames))).animation;
  expect(await animation(undefined)).toEqual({ durations: [100, 100, 20, 1500], plays: 1 });
  expect((await animation(0)).plays).toBe(0);
  expect((await animation(2)).plays).toBe(3);
});

test("gives the first frame alone when asked", async () => {
  const first = await decode(writeGif(size, [plain, { ...plain, indexAt: () => 1 }]), { frames: 1 });
  expect(first.data).toEqual((await decode(writeGif(size, [plain]))).data);
  expect(first.alpha).toBe(false);
});

test("what no frame covers is transparent, but in a still with no transparent colour", async () => {
  const patch = { ...plain, left: 5, width: 9 };
  const corner = async (frames) => [...(await decode(writeGif(size, frames))).data.slice(0, 4)];
  expect(await corner([patch, patch])).toEqual([0, 0, 0, 0]);
  expect(await corner([{ ...patch, transparent: 3 }])).toEqual([0, 0, 0, 0]);
  expect(await corner([patch])).toEqual([0, 0, 0, 255]);
});

test("accepts a missing trailer, bytes after it, and a screen that is too small", async () => {
  const bytes = writeGif(size, [plain]);
  const { data } = await decode(bytes);
  for (const odd of [bytes.slice(0, -1), Buffer.concat([bytes, bytes]), writeGif({ width: 0, height: 0 }, [plain])]) {
    expect((await decode(odd)).data).toEqual(data);
  }
});

test("refuses damage, unless asked for what is there", async () => {
  const whole = writeGif(size, [plain]);
  const damaged = { truncated: whole.slice(0, -20), corrupt: writeGif(size, [{ ...plain, missing: 50 }]) };
  for (const [code, bytes] of Object.entries(damaged)) {
    await expect(decode(bytes)).rejects.toMatchObject({ code });
    const { data, warnings } = await decode(bytes, { partial: true });
    expect(warnings[0]).toMatch(code === "corrupt" ? /pixels missing/ : /cut short/);
    expect(data.slice(0, 800)).toEqual((await decode(whole)).data.slice(0, 800));
  }
});

test("refuses too many frames", async () => {
  const bytes = writeGif(size, [plain, plain, plain]);
  await expect(decode(bytes, { limits: { frames: 2 } })).rejects.toMatchObject({ code: "too-large" });
});

test("any mutation gives a picture or a PixmillError", async () => {
  const bytes = writeGif({ ...size, repeats: 0 }, [plain, { ...plain, left: 3, disposal: 3, interlaced: true }, plain]);
  const property = fc.asyncProperty(fc.nat(bytes.length - 1), fc.nat(255), fc.boolean(), async (at, value, partial) => {
    const options = { partial, limits: { memory: 2 ** 22 } };
    await decode(bytes.with(at, value), options).catch((error) => expect(error).toBeInstanceOf(PixmillError));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
