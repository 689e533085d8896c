import sharp from "sharp";
import { vi } from "vitest";
import { createPool } from "../../src/index.ts";
import { fromRgba, photo } from "../support/pictures.ts";

export const inline = { pool: createPool({ workers: 0 }) };

export const pixels = photo(120, 80);
export const jpeg = await fromRgba(pixels).jpeg().toBuffer();
export const png = await fromRgba(pixels).png().toBuffer();

/** Stored 120 x 80, shown 80 x 120, with a secret in its EXIF. */
export const sideways = await fromRgba(pixels)
  .withExif({ IFD0: { Artist: "secret" } })
  .withMetadata({ orientation: 6 })
  .jpeg()
  .toBuffer();

const frames = await Promise.all(
  [1, 2, 3].map((seed) =>
    fromRgba(photo(40, 30, { seed }))
      .png()
      .toBuffer(),
  ),
);
export const animation = await sharp(frames, { join: { animated: true } })
  .gif()
  .toBuffer();

export const boom = () => {
  throw new Error("boom");
};

export const trailOf = ({ stages }) => stages.map(({ name, status, attempts }) => `${name} ${status} ${attempts}`);

/** The error of a promise that must reject. */
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error) => error,
  );

/** A pool, and the outputs of the jobs that it was given. */
export function watchedPool() {
  const pool = createPool({ workers: 0 });
  const run = vi.spyOn(pool, "run");
  return { pool, jobs: () => run.mock.calls.map(([{ job }]) => job.output) };
}
