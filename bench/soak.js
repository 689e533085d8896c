// Runs many mixed jobs in one pool of the built package, with aborts, bad files and killed workers among them.
// Each must be answered once, and rightly, and memory must stay flat: node --expose-gc bench/soak.js [jobs]
import assert from "node:assert";
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import sharp from "sharp";
import { createPool, pipeline } from "../dist/index.js";
import { png } from "./hostile-files.js";

const JOBS = Number(process.argv[2] ?? 100_000);
const ROUNDS = 10;
/** The share of jobs that each befalls. */
const ODDS = { abort: 0.03, kill: 0.0005 };
/** How many MB more than at its most in the first half each may be at its least in the last rounds. */
const MOST_GROWTH = { heapUsed: 1, arrayBuffers: 1, rss: 20 };
const LAST_ROUNDS = 3;

const PIPELINES = [
  pipeline().compress(),
  pipeline().resize({ width: 24 }).compress({ format: "webp" }),
  pipeline().resize({ width: 20, height: 20, fit: "cover" }).rotate(90).sharpen().compress({ format: "jpeg" }),
  pipeline().resize({ width: 16 }).blur(1).overlay(png()).compress({ format: "png" }),
  pipeline().variants({ a: (branch) => branch.resize({ width: 9 }), b: (branch) => branch.sepia() }),
];

async function createFiles() {
  const picture = (pageHeight) => {
    const data = Buffer.alloc(48 * 36 * 3).map((_, i) => 128 + 100 * Math.sin(i / 50) + (i % 3) * 9);
    return sharp(data, { raw: { width: 48, height: 36, channels: 3, pageHeight } });
  };
  const images = [
    picture().jpeg(),
    picture().withIccProfile("p3").withMetadata({ orientation: 6 }).jpeg({ progressive: true }),
    picture().png(),
    picture().webp(),
    picture().webp({ lossless: true }),
    picture(18).gif(),
  ];
  const whole = await Promise.all(images.map((image) => image.toBuffer()));
  const cut = whole.map((file) => file.subarray(0, file.length - 50));
  const tooLarge = png({ width: 2 ** 20, height: 2 ** 20, data: Buffer.from("\0\0\0\0IDAT....") });
  return [...whole, ...whole, ...whole, ...cut, Buffer.from("<html>"), tooLarge];
}

const pick = (list) => Math.floor(Math.random() * list.length);
const digestOf = ({ bytes }) => createHash("md5").update(bytes).digest("hex");
const FORMS = [(file) => file, (file) => file, (file) => new Blob([file]), (file) => ReadableStream.from([file])];

const files = await createFiles();
const inline = createPool({ workers: 0 });
const expected = await Promise.all(
  PIPELINES.map((steps) =>
    Promise.all(files.map((file) => steps.run(file, { pool: inline }).then(digestOf, (error) => error.code))),
  ),
);

const workers = new Set();
const script = `import { serve } from ${JSON.stringify(import.meta.resolve("../dist/worker.js"))}; serve();`;
const pool = createPool({
  workers: 2,
  createWorker() {
    const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(script)}`), { execArgv: [] });
    workers.add(worker.on("exit", () => workers.delete(worker)));
    return worker;
  },
});

const counts = { done: 0, refused: 0, aborted: 0, "worker-died": 0 };
let kills = 0;

/** Draws a job, and plans what will befall it. */
function createJob(kind, abort) {
  const file = pick(files);
  const isAborted = Math.random() < ODDS.abort;
  if (isAborted) setTimeout(abort, Math.random() * 5);
  if (Math.random() < ODDS.kill && workers.size > 0) {
    kills++;
    [...workers][pick([...workers])].terminate();
  }
  return { input: FORMS[pick(FORMS)](files[file]), expected: expected[kind][file], isAborted, answers: 0 };
}

function answer(job, { result, error }) {
  job.answers++;
  if (error?.name === "AbortError" && job.isAborted) counts.aborted++;
  else if (error?.code === "worker-died") counts["worker-died"]++;
  else {
    assert.equal(result ? digestOf(result) : error.code, job.expected, error);
    counts[result ? "done" : "refused"]++;
  }
}

async function asBatch(kind, count) {
  const jobs = [];
  function* inputs() {
    for (let index = 0; index < count; index++) {
      jobs.push(createJob(kind, () => batch.cancel(index)));
      yield jobs[index].input;
    }
  }
  const batch = PIPELINES[kind].map(inputs(), { pool, concurrency: 2, ordered: kind % 2 === 0 });
  for await (const outcome of batch) answer(jobs[outcome.index], outcome);
  assert(jobs.length === count && jobs.every(({ answers }) => answers === 1), "A job was not answered once.");
}

async function oneByOne(kind, count) {
  for (let index = 0; index < count; index++) {
    const stop = new AbortController();
    const job = createJob(kind, () => stop.abort());
    const running = PIPELINES[kind].run(job.input, { pool, signal: stop.signal });
    answer(
      job,
      await running.then(
        (result) => ({ result }),
        (error) => ({ error }),
      ),
    );
  }
}

/** In MB, once aborted work has stopped. */
async function memoryAtRest() {
  while (pool.stats().running > 0) await sleep(10);
  const { waiting, memory } = pool.stats();
  assert.deepEqual({ waiting, memory }, { waiting: 0, memory: 0 }, "The pool still holds something.");
  for (let pass = 0; pass < 2; pass++) await sleep(50).then(() => gc());
  const usage = process.memoryUsage();
  return Object.fromEntries(Object.keys(MOST_GROWTH).map((name) => [name, usage[name] / 2 ** 20]));
}

const share = Math.ceil(JOBS / ROUNDS / PIPELINES.length / 2);
const columns = ["jobs", ...Object.keys(counts), "kills", ...Object.keys(MOST_GROWTH).map((name) => `${name} MB`)];
console.log(`| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);
const samples = [];
for (let round = 1; round <= ROUNDS; round++) {
  await Promise.all(PIPELINES.flatMap((_, kind) => [asBatch(kind, share), oneByOne(kind, share)]));
  samples.push(await memoryAtRest());
  const sizes = Object.values(samples.at(-1)).map((mb) => mb.toFixed(1));
  console.log(`| ${[round * share * 2 * PIPELINES.length, ...Object.values(counts), kills, ...sizes].join(" | ")} |`);
}

assert(counts["worker-died"] <= kills, "A death failed more than its one job.");
for (const [name, most] of Object.entries(MOST_GROWTH)) {
  const sizes = samples.map((sample) => sample[name]);
  const growth = Math.min(...sizes.slice(-LAST_ROUNDS)) - Math.max(...sizes.slice(0, ROUNDS / 2));
  assert(growth <= most, `${name} grew by ${growth.toFixed(1)} MB.`);
}
console.log("Each job was answered once, and memory stayed flat.");
