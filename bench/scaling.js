// How time and memory grow with a picture's size, and what a worker adds.
import { createPool } from "../dist/index.js";
import { PEERS, pixmillJob, to, within } from "./support/contenders.js";
import { execute } from "./support/programs.js";
import { race } from "./support/race.js";
import { judged, percent, size, time } from "./support/report.js";

const MOST_FOR_WORKER = 0.1;
const MOST_GROWTH = 0.2;

const quarter = ({ width }) => ({ resize: { width: width / 4 } });
/** The output grows with the input, or a large picture would just be decoded at a smaller scale. */
const GROWING_JOBS = [
  ["quarter-size JPEG", "JPEG, $", (picture) => [quarter(picture), to("jpeg")]],
  ["quarter-size JPEG", "JPEG, $, turned, P3", (picture) => [quarter(picture), to("jpeg")]],
  ["quarter-size JPEG", "progressive JPEG, $", (picture) => [quarter(picture), to("jpeg")]],
  ["quarter-size WebP", "JPEG, $", (picture) => [quarter(picture), to("webp")]],
  ["quarter-size PNG", "PNG, $, screenshot", (picture) => [quarter(picture), to("png")]],
  ["recompress", "JPEG, $", () => [to("jpeg", { quality: 80 })]],
  ["blur and sharpen", "JPEG, $", () => [{ blur: 8 }, "sharpen", to("jpeg")]],
];

async function timePerPixel({ report, pictures, budget }) {
  report.table(["time a megapixel", "at 12 MP", "at 100 MP", `growth (${MOST_GROWTH * 100}%)`]);
  for (const [job, input, stagesFor] of GROWING_JOBS) {
    await report.row(`${job}: ${input.replace(", $", "")}`, async () => {
      const both = [
        await pictures.make(input.replace("$", "12 MP")),
        await pictures.make(input.replace("$", "100 MP")),
      ];
      const results = await race({ ...both.map((picture) => pixmillJob(picture, stagesFor(picture))) }, budget);
      const [small, large] = both.map(({ width, height }, i) => (results[i].ms * 1e6) / (width * height));
      const growth = large / small - 1;
      return [time(small), time(large), judged(percent(growth), growth <= MOST_GROWTH)];
    });
  }
}

/** A shell starts it, since a process inherits the peak memory of the one that it is forked from. */
const peakOf = (library, file) =>
  Number(execute("sh", ["-c", '"$@"; exit', "sh", process.execPath, "support/first-call.js", library, file]));

async function peakMemory({ report, pictures }) {
  const libraries = ["pixmill", ...PEERS];
  report.table(["peak memory of a process that makes one thumbnail", ...libraries]);
  for (const input of ["JPEG, 64 px", "JPEG, 12 MP", "JPEG, 100 MP", "progressive JPEG, 100 MP", "PNG, 12 MP"]) {
    await report.row(`memory: ${input}`, async () => {
      const { file } = await pictures.make(input);
      const [ours, ...theirs] = libraries.map((library) => peakOf(library, file));
      return [size(ours), ...theirs.map((bytes) => (bytes < ours ? `**${size(bytes)}, loss**` : size(bytes)))];
    });
  }
}

async function workers({ report, pictures, budget }) {
  const one = createPool({ workers: 1 });
  report.table(["job", "inline", "in a worker", `added (${MOST_FOR_WORKER * 100}% at 12 MP)`]);
  for (const [job, input, stages] of [
    ["to 1024 px JPEG", "JPEG, 12 MP", [within(1024), to("jpeg")]],
    ["recompress", "JPEG, 12 MP", [to("jpeg", { quality: 80 })]],
    ["to 1024 px JPEG", "pixels, 12 MP", [within(1024), to("jpeg")]],
    ["to 96 px JPEG", "JPEG, 320 px", [within(96), to("jpeg")]],
  ]) {
    await report.row(`worker, ${job}: ${input}`, async () => {
      const picture = await pictures.make(input);
      const jobs = { inline: pixmillJob(picture, stages), worker: pixmillJob(picture, stages, one) };
      const { inline, worker } = await race(jobs, 2 * budget);
      const added = worker.ms / inline.ms - 1;
      const holds = added < MOST_FOR_WORKER || !input.endsWith("12 MP");
      return [time(inline.ms), time(worker.ms), judged(percent(added), holds)];
    });
  }
}

export default async function scaling(bench) {
  await timePerPixel(bench);
  await peakMemory(bench);
  await workers(bench);
}
