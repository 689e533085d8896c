import { expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { pixelAt, render, run } from "../support/inline.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";

const black = paint(100, 60, () => [0, 0, 0]);
const white = paint(10, 6, () => [255, 255, 255]);
const whiteWhere = (isWhite, level = 255) => paint(100, 60, (x, y) => Array(3).fill(isWhite(x, y) ? level : 0));
const box = (left, top, width, height) => (x, y) => x >= left && x < left + width && y >= top && y < top + height;

test.each([
  [{}, box(45, 27, 10, 6)],
  [{ position: "bottom-right", margin: 5 }, box(85, 49, 10, 6)],
  [{ position: "top-left", scale: 0.5 }, box(0, 0, 50, 30)],
  [{ position: "top-left", margin: 3, tile: true }, (x, y) => x % 13 >= 3 && y % 9 >= 3],
  [{ margin: 2, tile: true }, (x, y) => (x + 3) % 12 < 10 && (y + 5) % 8 < 6],
])("%j places the mark", async (options, isWhite) => {
  expect(await render(pipeline().overlay(white, options), black)).toEqual(whiteWhere(isWhite));
});

test("opacity fades the mark", async () => {
  expect(await render(pipeline().overlay(white, { opacity: 0.4 }), black)).toEqual(whiteWhere(box(45, 27, 10, 6), 102));
});

test("a mark that is too large is shrunk to fit", async () => {
  const large = paint(400, 120, () => [255, 255, 255]);
  expect(await render(pipeline().overlay(large), black)).toEqual(whiteWhere(box(0, 15, 100, 30)));
});

test.each([false, true])("blends as sharp does, over a picture whose alpha is %s", async (alpha) => {
  const picture = await fromRgba(photo(90, 70, { alpha }))
    .png()
    .toBuffer();
  const mark = await fromRgba(photo(33, 21, { seed: 2, alpha: true }))
    .png()
    .toBuffer();
  const opaque = alpha ? picture : await fromRgba(photo(90, 70)).removeAlpha().png().toBuffer();
  const expected = await toRgba(fromRgba(photo(90, 70, { alpha })).composite([{ input: mark, left: 0, top: 0 }]));
  const { data } = await render(pipeline().overlay(mark, { position: "top-left" }), opaque);
  expect(difference(data, expected.data).largest).toBeLessThanOrEqual(2);
});

test("takes bytes, a Blob and its own JSON, through a worker too, and keeps a copy", async () => {
  const mark = await fromRgba(white).png().toBuffer();
  const steps = pipeline().overlay(mark).compress({ format: "rgba" });
  const fromBlob = pipeline()
    .overlay(new Blob([mark]))
    .compress({ format: "rgba" });
  const stored = JSON.stringify(steps);
  mark.fill(0);
  for (const each of [steps, fromBlob, pipeline(JSON.parse(stored))]) {
    expect((await each.run(black)).bytes).toEqual(whiteWhere(box(45, 27, 10, 6)).data);
  }
});

test("the mark is set upright", async () => {
  const mark = await fromRgba(white).jpeg().withMetadata({ orientation: 6 }).toBuffer();
  const marked = await render(pipeline().overlay(mark, { position: "top-left" }), black);
  expect([pixelAt(marked, 5, 9)[0], pixelAt(marked, 6, 0)[0]]).toEqual([255, 0]);
});

test("a bad mark is named as the cause", async () => {
  await expect(run(pipeline().overlay(new Uint8Array(9)), black)).rejects.toThrow(/overlay's image/);
  expect(() => pipeline().overlay("logo.png")).toThrow(/overlay\.image/);
});
