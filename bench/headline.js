// The jobs that most users run, each with its target against sharp, and the size of the package.
import fs from "node:fs";
import os from "node:os";
import { gzipSync } from "node:zlib";
import { createPool, pipeline } from "../dist/index.js";
import { contenders, PEERS, to, within } from "./support/contenders.js";
import { node } from "./support/programs.js";
import { race, raceOver } from "./support/race.js";
import { judged, size } from "./support/report.js";

const LARGEST_PACKAGE = 200_000;
const BATCH = 12;

const JOBS = [
  ["thumbnail: photo to 1024 px JPEG", "plain", [within(1024), to("jpeg")], 2],
  ["profiled: the same, with a colour profile", "profiled", [within(1024), to("jpeg")], 2],
  ["progressive: photo to 400 px JPEG", "progressive", [within(400), to("jpeg")], 1.5],
  ["large: photo to 2560 px JPEG", "plain", [within(2560), to("jpeg")], 1.5],
  ["recompress: photo to JPEG", "plain", [to("jpeg", { quality: 80 })], 1.25],
  ["tiny: 320 px to 96 px JPEG", "JPEG, 320 px", [within(96), to("jpeg")], 2],
  ["webp: photo to 1920 px WebP", "plain", [within(1920), to("webp", { quality: 75 })], 2],
  ["png: screenshot to 1024 px PNG", "screenshot", [within(1024), to("png")], 1.25],
  ["resize: 12 MP of RGBA to 1024 px", "pixels, 12 MP", [within(1024), to("rgba")], 3],
  ["blur: 3 MP of RGBA, sigma 8", "pixels, 3 MP", [{ blur: 8 }, to("rgba")], 2],
  ["sharpen: 3 MP of RGBA", "pixels, 3 MP", [{ sharpen: { sigma: 1 } }, to("rgba")], 15],
];

/** As from a canvas: the peers get four channels too, though the picture is opaque. */
const asRgba = (picture) => (picture.raw ? { ...picture, raw: { ...picture.input, channels: 4 } } : picture);

function batch(photos) {
  const stages = [within(1024), to("jpeg")];
  const all = Array.from({ length: BATCH }, (_, i) => photos[i % photos.length]);
  const [inputs, jobs] = [all.map(({ input }) => input), all.map((photo) => contenders(photo, stages).sharp)];
  // sharp runs each call on one of libuv's four threads.
  const pool = createPool({ workers: Math.min(os.availableParallelism(), 4) });
  return {
    async pixmill() {
      for await (const outcome of pipeline(stages).map(inputs, { pool })) if (!outcome.ok) throw outcome.error;
    },
    sharp: () => Promise.all(jobs.map((job) => job())),
  };
}

function coldStart({ file }) {
  const fresh = (library) => () => node(["support/first-call.js", library, file]);
  return Object.fromEntries(["pixmill", ...PEERS].map((library) => [library, fresh(library)]));
}

/** The core entry and every chunk that it imports, each gzipped as a server would send it. */
function packageSize() {
  const names = new Set(["index.js"]);
  let total = 0;
  for (const name of names) {
    const code = fs.readFileSync(new URL(`../dist/${name}`, import.meta.url), "utf8");
    for (const [, chunk] of code.matchAll(/(?:from|import)\s*\(?["'`]\.\/([\w.-]+\.js)["'`]/g)) names.add(chunk);
    total += gzipSync(code, { level: 9 }).length;
  }
  return total;
}

export default async function headline({ report, pictures, budget }) {
  const inputs = pictures.choose;
  const rowBudget = 2 * budget;
  report.raceTable("job", PEERS);
  for (const [name, input, stages, target] of JOBS) {
    const measure = async () => raceOver(await inputs(input), (each) => contenders(asRgba(each), stages), rowBudget);
    await report.race(name, measure, { target, sized: !input.startsWith("pixels") });
  }
  const many = async () => race(batch(await inputs("plain")), rowBudget);
  await report.race(`batch: ${BATCH} thumbnails, on up to 4 cores`, many, { target: 1.8 });
  const cold = async () => race(coldStart((await inputs("plain"))[0]), 2 * rowBudget);
  await report.race("cold: a new process makes one thumbnail", cold, { target: 1 });

  if (!report.wants("package size")) return;
  const bytes = packageSize();
  report.text(
    `The core entry and the chunks that it loads, with the kernels and the worker, are ` +
      `${judged(size(bytes), bytes <= LARGEST_PACKAGE)} gzipped. The limit is ${size(LARGEST_PACKAGE)}.`,
  );
}
