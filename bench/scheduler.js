// The scheduler and the pool: the window, a second worker, a stage of the user's, and aborts.
import { pMapIterable } from "p-map";
import { createPool, mapConcurrent, pipeline } from "../dist/index.js";
import { within } from "./support/contenders.js";
import { node } from "./support/programs.js";
import { race } from "./support/race.js";
import { judged, size, time, times } from "./support/report.js";

const ITEMS = 1e6;
const RECORDS = 50_000;
const BATCH = 24;
const MOST_HEAP_GROWTH = 1e6;
const MOST_TO_STOP = 100;

function* upTo(count) {
  for (let n = 0; n < count; n++) yield n;
}

async function drain(iterable) {
  for await (const outcome of iterable) if (outcome.ok === false) throw outcome.error;
}

const atLeast = (ratio, target) => [judged(times(ratio), ratio >= target), `${target}x`];

/** How far the live heap grows after the first quarter of the items. */
function heapGrowth() {
  const code = `
    import { mapConcurrent } from "../dist/index.js";
    ${upTo}
    for await (const n of mapConcurrent(upTo(${ITEMS}), async (n) => n + 1)) {
      if (n % ${ITEMS / 4} > 0) continue;
      gc();
      console.log(process.memoryUsage().heapUsed);
    }`;
  const heaps = node(["--expose-gc", "--input-type=module", "-e", code]).split("\n").map(Number);
  return Math.max(...heaps) - heaps[0];
}

/** The longest from an abort until the pool is idle. */
async function timeToStop(file, workers) {
  const pool = createPool({ workers });
  const steps = pipeline().blur(8).compress();
  await steps.run(file, { pool });
  let worst = 0;
  for (const delay of [5, 20, 40, 60]) {
    const due = performance.now() + delay;
    await steps.run(file, { pool, signal: AbortSignal.timeout(delay) }).catch(() => {});
    while (pool.stats().running > 0) await new Promise(setImmediate);
    worst = Math.max(worst, performance.now() - due);
  }
  return [judged(time(worst), worst <= MOST_TO_STOP), time(MOST_TO_STOP)];
}

export default async function scheduler({ report, pictures, budget }) {
  const { input: photo } = await pictures.make("JPEG, 12 MP");
  report.table(["measure", "figure", "target"]);

  await report.row("window: a million items, against pMapIterable", async () => {
    const same = async (n) => n;
    const ours = () => drain(mapConcurrent(upTo(ITEMS), same, { concurrency: 8, window: 16 }));
    const theirs = () => drain(pMapIterable(upTo(ITEMS), same, { concurrency: 8, backpressure: 16 }));
    const results = await race({ ours, theirs }, budget);
    return atLeast(results.theirs.ms / results.ours.ms, 2);
  });

  await report.row("window: the heap's growth over those items", () => {
    const growth = heapGrowth();
    return [judged(size(growth), growth < MOST_HEAP_GROWTH), "flat"];
  });

  await report.row(`workers: two against one, on ${BATCH} thumbnails`, async () => {
    const batchIn = (pool) => () => drain(pipeline([within(1024)]).map(Array(BATCH).fill(photo), { pool }));
    const results = await race({ ...[1, 2].map((workers) => batchIn(createPool({ workers }))) }, 3 * budget);
    return atLeast(results[0].ms / results[1].ms, 1.8);
  });

  await report.row("stages: a record through two empty ones", async () => {
    const steps = pipeline()
      .stage("a", () => {})
      .stage("b", () => {});
    const { records } = await race({ records: () => drain(steps.map(upTo(RECORDS))) }, budget);
    return [time(records.ms / RECORDS), ""];
  });

  await report.row("abort: until the work stops, inline", () => timeToStop(photo, 0));
  await report.row("abort: until the work stops, in a worker", () => timeToStop(photo, 1));
}
