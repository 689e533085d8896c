import { createPool, pipeline } from "../../src/index.ts";
import { fromRgba, paint, photo, random, toRgba } from "../support/pictures.ts";

export const pool = createPool({ workers: 0 });
export const tag = (input, steps = pipeline()) => steps.tag().run(input, { pool });
export const changed = (pixels, change) => toRgba(change(fromRgba(pixels)));
export const solid = (color, width = 40, height = 30) => paint(width, height, () => color);

/** Discs of random shades laid over each other, with texture: a picture whose layout follows from its seed. */
export function scene(seed, width = 640, height = 480) {
  const next = random(seed * 7919);
  const discs = Array.from({ length: 40 }, () => [
    next() * width,
    next() * height,
    20 + next() * 90,
    next() * 240 - 120,
  ]);
  const { data } = photo(width, height, { seed });
  return paint(width, height, (x, y) => {
    const shade = discs.find(([left, top, radius]) => (x - left) ** 2 + (y - top) ** 2 < radius ** 2)?.[3] ?? 0;
    const texture = 12 * Math.sin(x / 3 + Math.sin(y / 5)) * Math.cos(y / 4);
    return [0, 1, 2].map((channel) => 64 + data[(y * width + x) * 4 + channel] / 2 + shade + texture);
  });
}

/** A title bar, and lines of black words on white. */
export const screenshot = () =>
  paint(800, 500, (x, y) => {
    if (y < 40) return [30, 90, 200];
    const isInk = x > 60 && x < 700 && y % 30 < 10 && x % 70 < 55 && x % 7 < 2;
    return isInk ? [0, 0, 0] : [255, 255, 255];
  });
