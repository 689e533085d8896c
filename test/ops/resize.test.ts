import * as fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { pixelAt, render, run } from "../support/inline.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";

const resize = (options, input) => render(pipeline().resize(options), input);

describe("sizes", () => {
  test.each([
    [{ width: 100 }, "100x75"],
    [{ height: 100 }, "133x100"],
    [{ width: 100, height: 100 }, "100x75"],
    [{ width: 100, height: 100, fit: "outside" }, "133x100"],
    [{ width: 100, height: 100, fit: "cover" }, "100x100"],
    [{ width: 100, height: 100, fit: "contain" }, "100x100"],
    [{ width: 100, height: 10, fit: "fill" }, "100x10"],
    [{ width: 100, fit: "fill" }, "100x75"],
    [{ width: 1 }, "1x1"],
    [{ width: 800 }, "400x300"],
    [{ width: 800, enlarge: true }, "800x600"],
    [{ width: 800, height: 800, fit: "cover" }, "300x300"],
    [{ width: 800, height: 200, fit: "cover" }, "400x100"],
    [{ width: 800, height: 800, fit: "cover", enlarge: true }, "800x800"],
    [{ width: 800, height: 800, fit: "contain" }, "800x800"],
    [{ width: 800, height: 100, fit: "fill" }, "400x100"],
    [{ width: 800, height: 100, fit: "outside" }, "400x300"],
  ])("%j of 400x300 is %s", async (options, size) => {
    const { width, height } = await resize(options, photo(400, 300));
    expect(`${width}x${height}`).toBe(size);
  });

  test.each([{}, { width: 0 }, { width: 1.5 }, { width: Number.NaN }, { width: 9, fit: "crop" }, { widht: 9 }])(
    "%j is refused at the call",
    (options) => expect(() => pipeline().resize(options)).toThrow(expect.objectContaining({ code: "invalid-option" })),
  );

  test("an enlargement past the limit is refused", async () => {
    const steps = pipeline().resize({ width: 100_000, enlarge: true });
    await expect(run(steps, photo(8, 8))).rejects.toMatchObject({ code: "too-large" });
  });
});

/** Lanczos in floating point, one axis at a time, with colour weighted by alpha. */
function plainResize({ data, width, height }, toWidth, toHeight) {
  const sinc = (x) => (x ? Math.sin(Math.PI * x) / (Math.PI * x) : 1);
  const sample = (output, outputs, inputs, valueAt) => {
    const stretch = Math.max(inputs / outputs, 1);
    const centre = ((output + 0.5) * inputs) / outputs - 0.5;
    let [sum, total] = [0, 0];
    for (let i = Math.ceil(centre - 3 * stretch); i <= centre + 3 * stretch; i++) {
      const weight = sinc((i - centre) / stretch) * sinc((i - centre) / stretch / 3);
      sum += weight * valueAt(Math.min(Math.max(i, 0), inputs - 1));
      total += weight;
    }
    return sum / total;
  };
  const weighted = (i) => (i % 4 === 3 ? data[i] : (data[i] * data[i | 3]) / 255);
  const rows = Array.from({ length: toHeight * width * 4 }, (_, i) =>
    sample(Math.floor(i / (width * 4)), toHeight, height, (y) => weighted(y * width * 4 + (i % (width * 4)))),
  );
  return paint(toWidth, toHeight, (x, y) => {
    const sums = [0, 1, 2, 3].map((channel) => sample(x, toWidth, width, (i) => rows[(y * width + i) * 4 + channel]));
    return sums.map((sum, channel) => (channel === 3 ? sum : (sum * 255) / sums[3]));
  });
}

describe("pixels", () => {
  const side = fc.integer({ min: 1, max: 60 });
  const scale = fc.double({ min: 0.3, max: 2.5, noNaN: true });

  test("match the plain twin at any size, with alpha and without", () =>
    fc.assert(
      fc.asyncProperty(side, side, scale, scale, fc.boolean(), async (width, height, x, y, alpha) => {
        const source = photo(width, height, { alpha });
        const size = { width: Math.ceil(width * x), height: Math.ceil(height * y) };
        const { data } = await resize({ ...size, fit: "fill", enlarge: true }, source);
        expect(difference(data, plainResize(source, size.width, size.height).data).largest).toBeLessThanOrEqual(2);
      }),
      { seed: 2, numRuns: 80 },
    ));

  test.each([6, 19, 45])("averaging first, at 1/%i, stays close to the plain twin", async (scale) => {
    const source = photo(900, 450);
    const size = { width: Math.round(900 / scale), height: Math.round(450 / scale) };
    const { data, width, height } = await resize({ ...size, fit: "fill" }, source);
    expect(difference(data, plainResize(source, width, height).data).psnr).toBeGreaterThan(42);
  });

  test.each(["lanczos3", "mitchell", "linear"])("%s agrees with sharp", async (kernel) => {
    const source = photo(600, 400);
    const expected = await toRgba(fromRgba(source).resize(240, 160, { kernel }));
    expect(difference((await resize({ width: 240, kernel }, source)).data, expected.data).psnr).toBeGreaterThan(48);
  });

  /** Flat panels with hard edges, as in a screenshot. */
  const panels = (width, height, alpha) =>
    paint(width, height, (x, y) => {
      const panel = Math.floor(x / 37) * 5 + Math.floor((y + (x > 90 ? 11 : 0)) / 29) * 3;
      return [panel % 2 ? 255 : 0, panel % 3 ? 0 : 255, (panel * 50) % 256, alpha && panel % 7 === 0 ? 90 : 255];
    });

  test("hard edges agree with sharp, where one side is rounded", async () => {
    const source = panels(640, 416, false);
    const expected = await toRgba(fromRgba(source).resize(256));
    expect(difference((await resize({ width: 256 }, source)).data, expected.data).largest).toBeLessThanOrEqual(4);
  });

  test("a part that is the same as the row above comes out as if it had been worked out", () =>
    fc.assert(
      fc.asyncProperty(scale, scale, fc.boolean(), async (x, y, alpha) => {
        const source = panels(200, 150, alpha);
        const options = { width: Math.ceil(200 * x), height: Math.ceil(150 * y), fit: "fill", enlarge: true };
        // Blue that changes on every row leaves nothing to skip, and does not touch the other channels.
        const busy = paint(200, 150, (x, y) => pixelAt(source, x, y).with(2, y));
        const lessBlue = async (pixels) => (await resize(options, pixels)).data.map((v, i) => (i % 4 === 2 ? 0 : v));
        expect(difference(await lessBlue(source), await lessBlue(busy)).largest).toBe(0);
      }),
      { seed: 3, numRuns: 30 },
    ));

  test("nearest repeats pixels exactly, hidden colour too", async () => {
    const source = photo(13, 11, { alpha: true });
    const expected = paint(39, 33, (x, y) => pixelAt(source, Math.floor(x / 3), Math.floor(y / 3)));
    expect(await resize({ width: 39, kernel: "nearest", enlarge: true }, source)).toEqual(expected);
    expect(await resize({ width: 13, kernel: "nearest" }, expected)).toEqual(source);
  });

  test("colour under transparency does not bleed", async () => {
    const source = paint(200, 200, (x, y) => ((x + y) % 7 < 3 ? [255, 0, 0, 0] : [0, 0, 255, 255]));
    for (const width of [90, 20]) {
      const { data } = await resize({ width }, source);
      expect(Math.max(...data.filter((_, i) => i % 4 === 0))).toBe(0);
    }
  });

  test.each([
    [60_000, 1, 1, 60_000],
    [1, 60_000, 60_000, 1],
    [1, 1, 700, 500],
    [2000, 2000, 1, 1],
  ])("a flat %ix%i stays flat at %ix%i", async (fromWidth, fromHeight, width, height) => {
    const flat = (w, h) => paint(w, h, () => [10, 200, 77]);
    const { data } = await resize({ width, height, fit: "fill", enlarge: true }, flat(fromWidth, fromHeight));
    expect(difference(data, flat(width, height).data).largest).toBe(0);
  });

  test.each(["4:2:0", "4:4:4"])("a scaled decode of %s agrees with a whole one", async (chromaSubsampling) => {
    const file = await fromRgba(photo(1203, 901)).jpeg({ quality: 92, chromaSubsampling }).toBuffer();
    const whole = await toRgba(sharp(file));
    for (const width of [700, 400, 250, 150, 60, 9]) {
      const [ours, plain] = [await resize({ width }, file), await resize({ width }, whole)];
      expect(difference(ours.data, plain.data).psnr).toBeGreaterThan(41);
    }
  });
});

describe("position", () => {
  const thirds = paint(90, 30, (x) => [x < 30 ? 255 : 0, x >= 30 && x < 60 ? 255 : 0, x >= 60 ? 255 : 0]);

  test.each([
    [undefined, [0, 255, 0, 255]],
    ["left", [255, 0, 0, 255]],
    ["bottom-right", [0, 0, 255, 255]],
    ["right top", [0, 0, 255, 255]],
    [{ x: 0, y: 1 }, [255, 0, 0, 255]],
  ])("cover keeps %j", async (position, color) => {
    expect(pixelAt(await resize({ width: 15, height: 15, fit: "cover", position }, thirds), 7, 7)).toEqual(color);
  });

  test("contain pads with transparency, or with the background", async () => {
    const box = { width: 90, height: 70, fit: "contain" };
    const padded = (top, color) =>
      paint(90, 70, (x, y) => (y < top || y >= top + 30 ? color : pixelAt(thirds, x, y - top)));
    expect(await resize(box, thirds)).toEqual(padded(20, [0, 0, 0, 0]));
    expect(await resize({ ...box, position: "bottom", background: "teal" }, thirds)).toEqual(padded(40, [0, 128, 128]));
  });

  test.each([
    ["#f80", [255, 136, 0, 255]],
    ["#FF880080", [255, 136, 0, 128]],
    ["RebeccaPurple", [102, 51, 153, 255]],
    ["rgb(1 2 3 / 50%)", [1, 2, 3, 128]],
    ["rgba(1, 2, 3, 0.2)", [1, 2, 3, 51]],
    [{ r: 9, g: 8, b: 7 }, [9, 8, 7, 255]],
  ])("the background %j", async (background, color) => {
    expect(pixelAt(await resize({ width: 90, height: 90, fit: "contain", background }, thirds), 0, 0)).toEqual(color);
  });

  test.each(["whit", "#12345", "rgb(300 0 0)", 255, { r: 1 }])("the background %j is refused", (background) => {
    expect(() => pipeline().resize({ width: 9, background })).toThrow(/resize\.background/);
  });
});
