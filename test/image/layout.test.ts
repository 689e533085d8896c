import * as fc from "fast-check";
import { expect, test } from "vitest";
import { toCoarseRgba, toLayout } from "../../src/image/layout.ts";
import { difference, paint, photo } from "../support/pictures.ts";
import { transform } from "../support/workspace.ts";

const through = (pixels, layout) => transform(pixels, (picture) => toLayout(picture, layout));
const side = fc.integer({ min: 1, max: 70 });

test("YCbCr and back is within rounding of every colour", async () => {
  const colors = paint(52 * 52, 52, (x, y) => [(x % 52) * 5, Math.floor(x / 52) * 5, y * 5]);
  expect(difference((await through(colors, "ycc")).data, colors.data).largest).toBeLessThanOrEqual(2);
});

test.each(["gray", "ycc", "ycc420"])("grey comes back exactly through %s", async (layout) => {
  const greys = paint(256, 3, (x) => [x, x, x]);
  expect(await through(greys, layout)).toEqual(greys);
});

test("4:2:0 keeps a flat colour to the edges, at any size", () =>
  fc.assert(
    fc.asyncProperty(side, side, async (width, height) => {
      const flat = paint(width, height, () => [200, 40, 90]);
      expect(difference((await through(flat, "ycc420")).data, flat.data).largest).toBeLessThanOrEqual(1);
    }),
    { seed: 1, numRuns: 60 },
  ));

test("4:2:0 chroma is interpolated, and stays in place", async () => {
  const ramps = paint(41, 39, (x, y) => [40 + 4 * x, 120, 40 + 4 * y]);
  const { data } = await through(ramps, "ycc420");
  const inner = (bytes) =>
    bytes.filter((_, i) => i >= 41 * 4 && i < 41 * 36 * 4 && (i >> 2) % 41 > 0 && (i >> 2) % 41 < 38);
  expect(difference(inner(data), inner(ramps.data)).largest).toBeLessThanOrEqual(2);
});

test("coarse RGBA goes back to the 4:2:0 that it came from", async () => {
  const pixels = photo(75, 53);
  const twice = await transform(pixels, (picture) => toLayout(toCoarseRgba(toLayout(picture, "ycc420")), "ycc420"));
  expect(difference(twice.data, (await through(pixels, "ycc420")).data).psnr).toBeGreaterThan(55);
});
