// No job sees another's data: what it gives is the same whatever its instance ran before.
import { createHash } from "node:crypto";
import sharp from "sharp";
import { describe, expect, onTestFinished, test } from "vitest";
import { createPool, pipeline } from "../src/index.ts";
import { fromRgba, paint, photo, random } from "./support/pictures.ts";

function noise(width, height, seed) {
  const next = random(seed);
  return paint(width, height, () => [next(), next(), next(), next()].map((share) => share * 255));
}

async function filesOf(pixels, profile) {
  const { data, width, height } = pixels;
  const still = () => fromRgba(pixels);
  const frames = () => sharp(data, { raw: { width, height, channels: 4, pageHeight: height / 3 } });
  const images = {
    jpeg: still().withIccProfile(profile).jpeg(),
    "progressive jpeg": still().jpeg({ progressive: true }),
    png: still().png(),
    "interlaced png": still().png({ progressive: true }),
    gif: still().gif({ effort: 1, progressive: true }),
    "animated gif": frames().gif({ effort: 1 }),
    webp: still().withIccProfile(profile).webp(),
    "lossless webp": still().webp({ lossless: true }),
    "animated webp": frames().webp(),
  };
  return Promise.all(Object.entries(images).map(async ([name, image]) => ({ name, file: await image.toBuffer() })));
}

const STATES = {
  whole: (file) => file,
  "cut short": (file) => file.subarray(0, Math.floor(file.length * 0.8)),
  damaged: (file) => Buffer.from(file).fill(0xa5, Math.floor(file.length * 0.7), Math.floor(file.length * 0.9)),
};

const PIPELINES = [
  pipeline().compress({ format: "rgba" }),
  pipeline().compress().tag(),
  pipeline().resize({ width: 19 }).rotate(90).sharpen().compress({ format: "jpeg" }),
  pipeline().resize({ width: 70, height: 70, fit: "contain" }).blur(2).compress({ format: "webp", lossless: false }),
];

const subjects = (await filesOf(photo(61, 45, { alpha: true }), "p3")).flatMap(({ name, file }) =>
  Object.entries(STATES).map(([state, change]) => ({ name: `${state} ${name}`, file: change(file) })),
);
/** Larger than the subjects, so that they leave something wherever those are put. */
const strangers = await filesOf(noise(131, 99, 7), "srgb");

async function outcomeOf(steps, file, pool) {
  const digest = ({ bytes, analysis, warnings }) => [
    createHash("sha256").update(bytes).digest("hex"),
    analysis,
    warnings,
  ];
  return steps.run(file, { pool, partial: true }).then(digest, (error) => error.message);
}

const cases = subjects.flatMap((subject) => PIPELINES.map((steps, index) => ({ ...subject, steps, index })));
const expected = [];
for (const { steps, file } of cases) expected.push(await outcomeOf(steps, file, createPool({ workers: 0 })));

test("nearly all of the damaged files give a picture to compare", () => {
  expect(expected.filter(Array.isArray).length).toBeGreaterThan(cases.length * 0.85);
});

const BEFORE = {
  "a job that finished": (steps, file, pool) => steps.run(file, { pool }),
  "a job that failed": (steps, file, pool) => expect(steps.run(STATES["cut short"](file), { pool })).rejects.toThrow(),
};

describe.each([0, 1])("with %i workers, each job gives what it does on a new instance", (workers) => {
  test.each(Object.entries(BEFORE))("after %s", async (_, disturb) => {
    const pool = createPool({ workers });
    onTestFinished(() => pool.close());
    for (const [i, { name, steps, index, file }] of cases.entries()) {
      await disturb(PIPELINES[(i + (i >> 2)) % PIPELINES.length], strangers[i % strangers.length].file, pool);
      expect(await outcomeOf(steps, file, pool), `${name}, pipeline ${index}`).toEqual(expected[i]);
    }
  });
});

test("the same holds after a job that was aborted halfway", async () => {
  const pool = createPool({ workers: 0 });
  const large = noise(1000, 600, 8);
  for (let i = 0; i < cases.length; i += 5) {
    const stop = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0 && stop.abort();
    await expect(pipeline().sepia().run(large, { pool, signal: stop.signal, onProgress })).rejects.toThrow("abort");
    expect(await outcomeOf(cases[i].steps, cases[i].file, pool), cases[i].name).toEqual(expected[i]);
  }
});
