import { expect, test } from "vitest";
import { pipeline } from "../../src/index.ts";
import { render } from "../support/inline.ts";
import { paint, random } from "../support/pictures.ts";

const cropped = (source, position = "attention") =>
  render(pipeline().resize({ width: 100, height: 100, fit: "cover", position }), source);

function scene(width, height, subjectX, subjectY) {
  const next = random(1);
  return paint(width, height, (x, y) =>
    Math.hypot(x - subjectX, y - subjectY) < 40 ? [230, 20, 20] : [60 + y / 10, 110 + next() * 20, 170],
  );
}

function subjectOf({ data, width }) {
  const reds = Array.from({ length: data.length / 4 }, (_, i) => i).filter((i) => data[i * 4] > 190);
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  return { area: reds.length, x: mean(reds.map((i) => i % width)), y: mean(reds.map((i) => Math.floor(i / width))) };
}

test.each([
  [800, 200, 150, 100],
  [800, 200, 640, 100],
  [200, 800, 100, 170],
])("in %ix%i, a subject at %i, %i is kept whole and centred", async (width, height, x, y) => {
  const subject = subjectOf(await cropped(scene(width, height, x, y)));
  expect(subject.area).toBeGreaterThan(0.9 * Math.PI * 20 ** 2);
  expect(Math.hypot(subject.x - 49.5, subject.y - 49.5)).toBeLessThan(6);
});

test("a picture with no subject is cropped in the middle, at any size", async () => {
  for (const [width, height] of [
    [400, 100],
    [1, 1],
    [3, 900],
    [5000, 2],
  ]) {
    const flat = paint(width, height, () => [90, 90, 90]);
    expect(await cropped(flat)).toEqual(await cropped(flat, "center"));
  }
});
