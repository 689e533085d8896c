import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { pixelAt, render, run } from "../support/inline.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";

const side = fc.integer({ min: 1, max: 50 });
const clamp = (value, length) => Math.min(Math.max(value, 0), length - 1);

/** The plain twin of every filter here: a weighted sum of neighbours, with edges repeated. */
function plainConvolve(source, { width, height, kernel }, levelOf) {
  return (x, y) =>
    kernel.reduce((sum, weight, tap) => {
      const across = clamp(x + (tap % width) - (width >> 1), source.width);
      const down = clamp(y + Math.floor(tap / width) - (height >> 1), source.height);
      return sum + weight * levelOf(source.data, (down * source.width + across) * 4);
    }, 0);
}

function plainWeighted(source, mask) {
  const sums = [0, 1, 2].map((channel) => plainConvolve(source, mask, (data, i) => data[i + channel] * data[i + 3]));
  const alphaAt = plainConvolve(source, mask, (data, i) => data[i + 3]);
  return paint(source.width, source.height, (x, y) => [...sums.map((at) => at(x, y) / alphaAt(x, y)), alphaAt(x, y)]);
}

function gaussianMask(sigma) {
  const radius = Math.ceil(3.5 * sigma);
  const width = 2 * radius + 1;
  const squared = (tap) => ((tap % width) - radius) ** 2 + (Math.floor(tap / width) - radius) ** 2;
  const weights = Array.from({ length: width * width }, (_, tap) => Math.exp(-squared(tap) / (2 * sigma * sigma)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return { width, height: width, kernel: weights.map((weight) => weight / total) };
}

const halfHidden = paint(80, 60, (x) => (x < 40 ? [255, 0, 0, 0] : [0, 0, 200, 255]));

describe("blur", () => {
  test.each([0.4, 1, 1.9])("at sigma %f matches the plain twin", async (sigma) => {
    const source = photo(53, 41, { alpha: true });
    const { data } = await render(pipeline().blur(sigma), source);
    expect(difference(data, plainWeighted(source, gaussianMask(sigma)).data).largest).toBeLessThanOrEqual(2);
  });

  test.each([2, 3.3, 8, 30])("at sigma %f agrees with sharp", async (sigma) => {
    const source = photo(640, 480);
    const expected = await toRgba(
      fromRgba(source).removeAlpha().blur({ sigma, minAmplitude: 0.001, precision: "float" }),
    );
    expect(difference((await render(pipeline().blur(sigma), source)).data, expected.data).psnr).toBeGreaterThan(42);
  });

  test("keeps a flat colour at any size and sigma", () =>
    fc.assert(
      fc.asyncProperty(side, side, fc.constantFrom(0, 0.3, 1.5, 2, 7, 49, 10_000), async (width, height, sigma) => {
        const flat = paint(width, height, () => [9, 130, 250]);
        expect(await render(pipeline().blur(sigma), flat)).toEqual(flat);
      }),
      { seed: 6, numRuns: 80 },
    ));

  test.each([1, 6])("at sigma %f spreads no hidden colour", async (sigma) => {
    const blurred = await render(pipeline().blur(sigma), halfHidden);
    expect(pixelAt(blurred, 39, 30).slice(0, 3)).toEqual([0, 0, 200]);
  });
});

describe("sharpen", () => {
  test("adds to each channel what the blur takes from luminance", async () => {
    const source = photo(53, 41);
    const lumaOf = (data, i) => 0.299 * data[i] + 0.587 * data[i + 1] + 0.114 * data[i + 2];
    const softAt = plainConvolve(source, gaussianMask(1), lumaOf);
    const expected = paint(53, 41, (x, y) => {
      const pixel = pixelAt(source, x, y);
      return pixel.slice(0, 3).map((level) => level + 1.5 * (lumaOf(pixel, 0) - softAt(x, y)));
    });
    const { data } = await render(pipeline().sharpen({ amount: 1.5 }), source);
    expect(difference(data, expected.data).largest).toBeLessThanOrEqual(3);
  });

  test.each([0.5, 1.9, 2, 2.5, 5.5, 17, 100])("at sigma %f keeps each strip with its own blur", async (sigma) => {
    const source = photo(40, 4000);
    const gray = await render(pipeline().grayscale(), source);
    const soft = await render(pipeline().blur(sigma), gray);
    const expected = paint(40, 4000, (x, y) => Array(3).fill(2 * pixelAt(gray, x, y)[0] - pixelAt(soft, x, y)[0]));
    expect(
      difference((await render(pipeline().sharpen({ sigma }), gray)).data, expected.data).largest,
    ).toBeLessThanOrEqual(2);
  });

  test("does the same to a JPEG's planes as to its pixels", async () => {
    const file = await fromRgba(photo(200, 150)).jpeg({ quality: 95 }).toBuffer();
    const { bytes } = await run(pipeline().sharpen().compress({ quality: 100 }), file);
    const plain = await render(pipeline().sharpen(), await toRgba(sharp(file)));
    expect(difference((await toRgba(sharp(bytes))).data, plain.data).psnr).toBeGreaterThan(44);
  });

  test("draws no halo from hidden colour", async () => {
    expect(pixelAt(await render(pipeline().sharpen({ amount: 3 }), halfHidden), 40, 30)).toEqual([0, 0, 200, 255]);
  });
});

describe("convolve", () => {
  const masks = fc.tuple(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 6 })).chain(([width, height]) => {
    const length = width * height;
    const kernel = fc.array(fc.integer({ min: -9, max: 9 }), { minLength: length, maxLength: length });
    return fc.record({ width: fc.constant(width), height: fc.constant(height), kernel });
  });

  test("matches the plain twin, and leaves alpha", () =>
    fc.assert(
      fc.asyncProperty(side, side, masks, async (width, height, mask) => {
        const source = photo(width, height, { alpha: true });
        const sums = [0, 1, 2].map((channel) => plainConvolve(source, mask, (data, i) => data[i + channel]));
        const expected = paint(width, height, (x, y) => [
          ...sums.map((at) => at(x, y) / 7 + 30),
          pixelAt(source, x, y)[3],
        ]);
        const { data } = await render(pipeline().convolve({ ...mask, scale: 7, offset: 30 }), source);
        expect(difference(data, expected.data).largest).toBeLessThanOrEqual(1);
      }),
      { seed: 7, numRuns: 60 },
    ));

  test("weights colour by alpha when the kernel is a blur", async () => {
    const source = photo(45, 37, { alpha: true });
    const { data } = await render(pipeline().convolve({ width: 5, height: 3, kernel: Array(15).fill(1) }), source);
    const expected = plainWeighted(source, { width: 5, height: 3, kernel: Array(15).fill(1 / 15) });
    expect(difference(data, expected.data).largest).toBeLessThanOrEqual(2);
  });

  test("finds edges with weights that add up to nothing", async () => {
    const step = paint(8, 2, (x) => Array(3).fill(x < 4 ? 10 : 60));
    const edges = await render(pipeline().convolve({ width: 3, height: 1, kernel: [-1, 0, 1] }), step);
    expect(edges).toEqual(paint(8, 2, (x) => Array(3).fill(x === 3 || x === 4 ? 50 : 0)));
  });

  test.each([
    [{ width: 3, height: 3, kernel: [1, 2] }, /kernel\.length/],
    [{ width: 1, height: 1, kernel: [1], scale: 0 }, /scale/],
    [{ width: 1, height: 1, kernel: [1], scale: 1e-9 }, /at most 500/],
    [{ width: 1, height: 1, kernel: [Number.NaN] }, /kernel\[0\]/],
  ])("%j is refused", (options, message) => expect(() => pipeline().convolve(options)).toThrow(message));
});
