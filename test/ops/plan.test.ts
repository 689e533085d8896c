// Each shortcut that the planner takes is held to the plain plan: one stage at a time, on whole RGBA frames.
import * as fc from "fast-check";
import sharp from "sharp";
import { expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { pixelAt, render, run } from "../support/inline.ts";
import { difference, fromRgba, paint, photo, toRgba } from "../support/pictures.ts";

const share = fc.double({ min: 0, max: 0.45, noNaN: true });
const turning = fc.oneof(
  fc.constantFrom(90, 180, 270, -90).map((degrees) => () => ["rotate", degrees]),
  fc.constantFrom("horizontal", "vertical").map((direction) => () => ["flip", direction]),
);
const cropping = fc.tuple(share, share, share, share).map(([a, b, c, d]) => ({ width, height }) => {
  const [left, top] = [Math.floor(a * width), Math.floor(b * height)];
  return ["crop", { left, top, width: Math.ceil((0.55 - c) * width), height: Math.ceil((0.55 - d) * height) }];
});
const resizing = fc
  .record({
    width: fc.integer({ min: 8, max: 150 }),
    height: fc.integer({ min: 8, max: 150 }),
    fit: fc.constantFrom("inside", "cover", "contain", "fill", "outside"),
    enlarge: fc.boolean(),
    background: fc.constant("gray"),
  })
  .map((options) => () => ["resize", options]);
const coloring = fc.constantFrom(["sepia", 0.6], ["contrast", 1.2], ["vibrance", 0.4]).map((stage) => () => stage);

async function bothPlans(stages, pixels) {
  let [fused, plain] = [pipeline(), pixels];
  for (const stageFor of stages) {
    const [name, options] = stageFor(plain);
    fused = fused[name](options);
    plain = await render(pipeline()[name](options), plain);
  }
  return { fused, plain };
}

test.each([
  ["rotate", 90, (x, y) => [y, 20 - x]],
  ["rotate", 180, (x, y) => [36 - x, 20 - y]],
  ["rotate", -90, (x, y) => [36 - y, x]],
  ["rotate", 360, (x, y) => [x, y]],
  ["flip", "horizontal", (x, y) => [36 - x, y]],
  ["flip", "vertical", (x, y) => [x, 20 - y]],
  ["crop", { left: 5, top: 3, width: 20, height: 18 }, (x, y) => [x + 5, y + 3]],
])("%s %j moves each pixel where it belongs", async (name, options, sourceOf) => {
  const source = photo(37, 21, { alpha: true });
  const result = await render(pipeline()[name](options), source);
  expect(result).toEqual(paint(result.width, result.height, (x, y) => pixelAt(source, ...sourceOf(x, y))));
});

test("crops, turns, flips and colour filters in any order give the plain plan's pixels", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.oneof(turning, cropping), { maxLength: 5 }),
      coloring,
      fc.nat(5),
      async (moves, color, at) => {
        const source = photo(67, 45, { alpha: true });
        const { fused, plain } = await bothPlans(moves.toSpliced(at, 0, color), source);
        expect(await render(fused, source)).toEqual(plain);
      },
    ),
    { seed: 3, numRuns: 100 },
  ));

const anyStages = fc.array(fc.oneof(turning, cropping, resizing, coloring), { minLength: 1, maxLength: 5 });

test("with resizes among them, the plain plan's pixels come within rounding", () =>
  fc.assert(
    fc.asyncProperty(anyStages, async (stages) => {
      const source = photo(131, 97);
      const { fused, plain } = await bothPlans(stages, source);
      expect(difference((await render(fused, source)).data, plain.data).psnr).toBeGreaterThan(44);
    }),
    { seed: 4, numRuns: 150 },
  ));

test("a JPEG that is scaled, cropped and kept planar comes as close as the plain plan's JPEG", () =>
  fc.assert(
    fc.asyncProperty(anyStages, fc.integer({ min: 1, max: 8 }), async (stages, orientation) => {
      const file = await fromRgba(photo(403, 301)).jpeg({ quality: 95 }).withMetadata({ orientation }).toBuffer();
      const { fused, plain } = await bothPlans(stages, await toRgba(sharp(file).autoOrient()));
      const errorOf = async (steps, input) => {
        const { bytes } = await run(steps.compress({ format: "jpeg", quality: 98 }), input);
        return difference((await toRgba(sharp(bytes))).data, plain.data).psnr;
      };
      expect(await errorOf(fused, file)).toBeGreaterThan(Math.min((await errorOf(pipeline(), plain)) - 2, 38));
    }),
    { seed: 5, numRuns: 100 },
  ));

test.each([1, 2, 3, 4, 5, 6, 7, 8])("EXIF orientation %i comes out upright, once", async (orientation) => {
  const file = await fromRgba(photo(75, 51)).jpeg({ quality: 95 }).withMetadata({ orientation }).toBuffer();
  const expected = await toRgba(sharp(file).autoOrient());
  expect(difference((await render(pipeline(), file)).data, expected.data).psnr).toBeGreaterThan(45);
  const { bytes, source } = await run(pipeline().compress({ keep: ["camera"], quality: 98 }), file);
  expect((await sharp(bytes).metadata()).orientation ?? 1).toBe(1);
  expect(difference((await toRgba(sharp(bytes))).data, expected.data).psnr).toBeGreaterThan(42);
  expect(source).toMatchObject({ width: expected.width, height: expected.height });
});

test.each([3, 4, 5])("a 4:2:0 JPEG %i pixels wide has the colours that libjpeg gives it", async (width) => {
  const pixels = paint(width, 4, (x, y) => [x * 50, 250 - y * 70, (x + y) * 30]);
  const file = await fromRgba(pixels).jpeg({ quality: 85 }).toBuffer();
  const { data } = await render(pipeline(), file);
  expect(difference(data, (await toRgba(sharp(file))).data).largest).toBeLessThan(5);
});

test("what is cropped away does not bleed into a resize", async () => {
  const source = paint(100, 100, (x) => (x < 50 ? [0, 0, 0] : [255, 255, 255]));
  const { data } = await render(
    pipeline().crop({ left: 0, top: 0, width: 50, height: 100 }).resize({ width: 20 }),
    source,
  );
  expect(data).toEqual(paint(20, 40, () => [0, 0, 0]).data);
});

test("a crop outside the picture says how large the picture is", async () => {
  const steps = pipeline().rotate(90).crop({ left: 0, top: 0, width: 30, height: 10 });
  await expect(run(steps, photo(40, 20))).rejects.toMatchObject({
    code: "invalid-option",
    message: expect.stringMatching(/only 20x40/),
  });
});
