import { expect, test } from "vitest";
import { adjust } from "../../src/ops/color/adjust.ts";
import * as filters from "../../src/ops/color/filters.ts";
import { cube, through } from "./support.ts";

const pixels = cube();

function filteredByChromium(filter) {
  const { data, width, height } = pixels;
  const [source, target] = [0, 1].map(() => new OffscreenCanvas(width, height).getContext("2d"));
  source.putImageData(new ImageData(new Uint8ClampedArray(data), width, height), 0, 0);
  target.filter = filter;
  target.drawImage(source.canvas, 0, 0);
  return target.getImageData(0, 0, width, height).data;
}

test.each([
  "grayscale()",
  "grayscale(0.4)",
  "sepia()",
  "sepia(0.6)",
  "brightness()",
  "brightness(0.5)",
  "brightness(1.7)",
  "contrast(0)",
  "contrast(0.6)",
  "contrast(2.5)",
  "saturate(0)",
  "saturate(0.5)",
  "saturate(3)",
  "brightness(2) brightness(0.5)",
  "saturate(2) sepia(0.3) contrast(1.2) grayscale(0.2) brightness(0.9)",
])("%s is within 2 levels of Chromium's", async (filter) => {
  const adjustments = [...filter.matchAll(/(\w+)\((.*?)\)/g)].map(([, name, amount]) =>
    ({ ...filters, saturate: filters.saturation })[name](amount ? Number(amount) : undefined),
  );
  const { data } = await through(pixels, (picture) => adjust(picture, adjustments));
  const expected = filteredByChromium(filter);
  expect(Math.max(...data.map((value, i) => Math.abs(value - expected[i])))).toBeLessThanOrEqual(2);
});
