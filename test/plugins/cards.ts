// A picture of four flat quarters, which shows any turn, mirror or change of colour, and needs no Node module.
import { expect } from "vitest";
import { PixmillError, pipeline } from "../../src/index.ts";

export const [RED, GREEN, BLUE, GRAY] = [
  [200, 60, 40, 255],
  [60, 180, 70, 255],
  [40, 60, 200, 255],
  [128, 128, 128, 255],
];
/** In reading order. */
export const OPAQUE = [RED, GREEN, BLUE, GRAY];
export const TRANSLUCENT = [RED, GREEN, [40, 60, 200, 128], [128, 128, 128, 200]];
/** The numbers that stand for `OPAQUE` in Display P3. */
export const IN_P3 = [[185, 72, 51, 255], [95, 177, 83, 255], [44, 59, 192, 255], GRAY];

/** Where each quarter of the stored card is shown, for each of EXIF's orientations. */
export const SHOWN = {
  1: [RED, GREEN, BLUE, GRAY],
  2: [GREEN, RED, GRAY, BLUE],
  3: [GRAY, BLUE, GREEN, RED],
  4: [BLUE, GRAY, RED, GREEN],
  5: [RED, BLUE, GREEN, GRAY],
  6: [BLUE, RED, GRAY, GREEN],
  7: [GRAY, GREEN, BLUE, RED],
  8: [GREEN, GRAY, RED, BLUE],
};

export const grays = (...levels) => levels.map((level) => [level, level, level, 255]);

export const premultiply = (colors) =>
  colors.map((color) => color.map((value, i) => (i < 3 ? Math.round((value * color[3]) / 255) : value)));

export function card(colors = OPAQUE, width = 64, height = 32) {
  const data = new Uint8Array(width * height * 4);
  for (let i = 0; i < width * height; i++) {
    data.set(colors[(i % width < width / 2 ? 0 : 1) + (Math.floor(i / width) < height / 2 ? 0 : 2)], i * 4);
  }
  return { data, width, height };
}

export async function decode(file, options) {
  const { bytes, ...rest } = await pipeline().compress({ format: "rgba" }).run(file, options);
  return { data: bytes, ...rest };
}

export function expectCard({ data, width, height }, colors, tolerance = 4) {
  const seen = [0, 1, 2, 3].map((quarter) => {
    const [x, y] = [width * (0.25 + (quarter % 2) / 2), height * (0.25 + (quarter >> 1) / 2)].map(Math.floor);
    const wanted = colors[quarter];
    return wanted.map((value, i) => {
      const level = data[(y * width + x) * 4 + i];
      return Math.abs(level - value) <= tolerance ? value : level;
    });
  });
  expect(seen).toEqual(colors);
}

export async function expectRefusal(work, code, message = /./) {
  const error = await work.then(
    () => "a result",
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(PixmillError);
  expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
}
