import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { readFrameTag } from "../../../../src/codecs/webp/lossy/frame-tag.ts";
import { encodeLossy } from "../../../../src/codecs/webp/lossy/index.ts";
import { Picture } from "../../../../src/image/picture.ts";
import { difference, paint, photo, random } from "../../../support/pictures.ts";
import { createWorkspace } from "../../../support/workspace.ts";
import { decodeWithSharp, encode, encodeWithSharp, toFile } from "./frames.ts";

const errorOf = async (pixels, payload) => difference((await decodeWithSharp(payload)).data, pixels.data);
const gray = (width, height, valueAt) => paint(width, height, (x, y) => Array(3).fill(valueAt(x, y)));

test("libwebp reads back any size, at any effort", () => {
  const side = fc.oneof(fc.integer({ min: 1, max: 18 }), fc.integer({ min: 1, max: 100 }));
  const readsBack = fc.asyncProperty(side, side, fc.integer({ min: 0, max: 10 }), async (width, height, effort) => {
    const pixels = photo(width, height, { seed: width });
    expect((await errorOf(pixels, await encode(pixels, { quality: 90, effort }))).psnr).toBeGreaterThan(34);
  });
  return fc.assert(readsBack, {
    seed: 1,
    numRuns: 80,
    examples: [
      [1, 1, 4],
      [16383, 1, 4],
      [1, 16383, 4],
    ],
  });
});

describe.each([0, 4, 10])("at effort %i", (effort) => {
  const next = random(effort);
  const hard = {
    noise: gray(64, 64, () => (next() < 0.5 ? 0 : 255)),
    pixels: gray(64, 64, (x, y) => ((x + y) % 2) * 255),
    subblocks: gray(64, 64, (x, y) => (((x >> 2) + (y >> 2)) % 2) * 255),
    macroblocks: gray(64, 64, (x, y) => (((x >> 4) + (y >> 4)) % 2) * 255),
    speck: gray(64, 64, (x, y) => (x === 37 && y === 22 ? 0 : 255)),
  };

  test.each(Object.keys(hard))("the largest levels survive: %s", async (name) => {
    const at = async (quality) => errorOf(hard[name], await encode(hard[name], { quality, effort }));
    expect((await at(100)).largest).toBeLessThanOrEqual(8);
    expect((await at(80)).psnr).toBeGreaterThan(26);
    expect((await at(1)).psnr).toBeGreaterThan(12);
  });

  test("flat colours keep their value, in few bytes", async () => {
    for (const color of [
      [0, 0, 0],
      [255, 255, 255],
      [255, 0, 0],
      [20, 90, 200],
    ]) {
      const pixels = paint(320, 320, () => color);
      const payload = await encode(pixels, { effort });
      expect((await errorOf(pixels, payload)).largest).toBeLessThanOrEqual(2);
      expect(payload.length).toBeLessThan(400);
    }
  });
});

test("higher quality gives more bytes and less error", async () => {
  const pixels = photo(320, 240);
  let last = { bytes: 0, psnr: 0 };
  for (const quality of [1, 10, 20, 30, 40, 50, 60, 70, 75, 80, 85, 90, 94, 97, 100]) {
    const payload = await encode(pixels, { quality });
    const point = { bytes: payload.length, psnr: (await errorOf(pixels, payload)).psnr };
    expect(point.bytes).toBeGreaterThan(last.bytes);
    expect(point.psnr).toBeGreaterThan(last.psnr);
    last = point;
  }
});

test("a quality has about the error and the size that it has in sharp", async () => {
  const pixels = photo(320, 240);
  for (const quality of [30, 80, 95]) {
    const [ours, theirs] = [await encode(pixels, { quality }), await encodeWithSharp(pixels, { quality })];
    expect((await errorOf(pixels, ours)).psnr).toBeGreaterThan((await errorOf(pixels, theirs)).psnr - 1);
    expect(ours.length).toBeLessThan(theirs.length * 1.25);
  }
});

test("a plain background does not make its subject worse", async () => {
  const subject = photo(128, 128);
  const colorAt = (x, y) => (x < 128 && y < 128 ? subject.data.subarray((y * 128 + x) * 4) : [255, 255, 255]);
  const psnrIn = async (side) => {
    const { data } = await decodeWithSharp(await encode(paint(side, side, colorAt)));
    const corner = paint(128, 128, (x, y) => data.subarray((y * side + x) * 4));
    return difference(corner.data, subject.data).psnr;
  };
  expect(await psnrIn(640)).toBeGreaterThan((await psnrIn(128)) - 0.7);
});

test("a frame with more tokens and modes than can be held is still whole", async () => {
  // Every subblock has stripes at an angle of its own, and so wants a mode of its own.
  const [width, height] = [8192, 5120];
  const next = random(5);
  const slopes = Array.from({ length: 4096 }, () => [next() * 2 - 1, next() * 2 - 1]);
  const luma = Uint8Array.from({ length: width * 16 }, (_, at) => {
    const [x, y] = [at % width, Math.floor(at / width)];
    const [across, down] = slopes[((x >> 2) * 4 + (y >> 2)) % slopes.length];
    return 128 + 60 * Math.sin(x * across + y * down);
  });
  const workspace = await createWorkspace();
  const picture = new Picture(workspace, { width, height, layout: "ycc420", alpha: false, frames: 1 });
  const pointers = [luma, new Uint8Array(width).fill(128)].map((plane) => workspace.arena.copyOf(plane));
  const finish = encodeLossy(picture, { quality: 80, effort: 1 });
  await picture.pushFrame((top) => {
    const chroma = { pointer: pointers[1], stride: 0, top: top / 2, rows: 8 };
    return [{ pointer: pointers[0], stride: width, top, rows: 16 }, chroma, chroma];
  });
  const payload = await finish();

  // The modes have used their budget, and holding every token would take several times the payload.
  expect(readFrameTag(payload).firstPartitionBytes).toBeGreaterThan(400_000);
  expect(payload.length).toBeGreaterThan(8 * 2 ** 20);
  expect(workspace.arena.used).toBeLessThan(36 * 2 ** 20);
  const bottom = { left: 0, top: height - 16, width, height: 16 };
  const last = await sharp(toFile(payload)).extract(bottom).extractChannel(1).raw().toBuffer();
  const squares = last.reduce((sum, value, at) => sum + (value - luma[at]) ** 2, 0);
  expect(Math.sqrt(squares / last.length)).toBeLessThan(8);
});
