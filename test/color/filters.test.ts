import * as fc from "fast-check";
import { expect, test } from "vitest";
import { adjust } from "../../src/ops/color/adjust.ts";
import * as filters from "../../src/ops/color/filters.ts";
import { paint, random } from "../support/pictures.ts";
import { cube, through } from "./support.ts";

const dot = (weights, color) => weights.reduce((sum, weight, i) => sum + weight * color[i], 0);
const toward = (color, gray, share) => color.map((value) => gray + (value - gray) * share);
const luminance = (color) => dot([0.2126, 0.7152, 0.0722], color);

const PLAIN = {
  brightness: (color, amount) => toward(color, 0, amount),
  contrast: (color, amount) => toward(color, 127.5, amount),
  grayscale: (color, amount) => toward(color, luminance(color), 1 - amount),
  saturation: (color, amount) => toward(color, dot([0.213, 0.715, 0.072], color), amount),
  vibrance: (color, amount) =>
    toward(color, luminance(color), 1 + (amount * Math.min(...color)) / Math.max(1, ...color)),
};

const filtered = async (pixels, ...adjustments) =>
  (await through(pixels, (picture) => adjust(picture, adjustments))).data;

test("any run of filters, at any size, matches the plain twin and leaves alpha alone", async () => {
  const step = (names, min, max) => fc.tuple(fc.constantFrom(...names), fc.double({ min, max, noNaN: true }));
  const steps = fc.oneof(
    step(["brightness", "contrast", "saturation"], 0, 3),
    step(["grayscale"], 0, 1),
    step(["vibrance"], -1, 1),
  );
  const side = fc.integer({ min: 1, max: 35 });
  const property = fc.asyncProperty(side, side, fc.array(steps, { maxLength: 4 }), async (width, height, run) => {
    const next = random(width);
    const pixels = paint(width, height, () => [0, 0, 0, 0].map(() => next() * 255));
    const actual = await filtered(pixels, ...run.map(([name, amount]) => ({ ...filters })[name](amount)));
    let largest = 0;
    for (let i = 0; i < actual.length; i += 4) {
      let color = [...pixels.data.subarray(i, i + 3)];
      for (const [name, amount] of run) color = PLAIN[name](color, amount).map((it) => Math.min(255, Math.max(0, it)));
      largest = Math.max(largest, ...[...color, pixels.data[i + 3]].map((it, c) => Math.abs(it - actual[i + c])));
    }
    expect(largest).toBeLessThan(0.51);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("neutral amounts change nothing", async () => {
  const { brightness, contrast, saturation, grayscale, sepia, vibrance } = filters;
  const pixels = cube();
  const neutral = [brightness(), contrast(), saturation(), grayscale(0), sepia(0), vibrance(0)];
  expect(await filtered(pixels, ...neutral)).toEqual(pixels.data);
});

test("vibrance saturates dull colours more than vivid ones, and leaves greys", async () => {
  const colors = [
    [140, 120, 110],
    [200, 60, 20],
    [90, 90, 90],
  ];
  const data = await filtered(
    paint(3, 1, (x) => colors[x]),
    filters.vibrance(0.5),
  );
  const gain = (x) => (data[x * 4] - data[x * 4 + 2]) / (colors[x][0] - colors[x][2]);
  expect(gain(0)).toBeGreaterThan(1.3);
  expect(gain(1)).toBeLessThan(1.1);
  expect([...data.subarray(8, 11)]).toEqual(colors[2]);
});
