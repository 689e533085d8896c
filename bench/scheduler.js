// Measures the scheduler and the pool in the built package: node bench/scheduler.js [window|workers|overhead|abort...]
import { execFileSync } from "node:child_process";
import os from "node:os";
import { pMapIterable } from "p-map";
import sharp from "sharp";
import { createPool, mapConcurrent, pipeline } from "../dist/index.js";

const ROUNDS = 5;

/** Milliseconds for each contender: the best of several rounds, in which they take turns. */
async function race(contenders, rounds = ROUNDS) {
  const best = {};
  for (let round = 0; round < rounds; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      const start = performance.now();
      await contender();
      best[name] = Math.min(best[name] ?? Infinity, performance.now() - start);
    }
  }
  return best;
}

function* upTo(count) {
  for (let n = 0; n < count; n++) yield n;
}

async function drain(iterable) {
  for await (const outcome of iterable) if (outcome.ok === false) throw outcome.error;
}

/** Blurred noise, which takes about as many bits a pixel as a camera's photo. */
function photo(width, height) {
  const create = { width, height, channels: 3, background: "gray", noise: { type: "gaussian", mean: 128, sigma: 40 } };
  return sharp({ create }).blur(1).jpeg({ quality: 90 }).toBuffer();
}

/** The live heap, in MB, after each quarter of a million items. */
function heapOverTime() {
  const code = `
    import { mapConcurrent } from ${JSON.stringify(import.meta.resolve("../dist/index.js"))};
    ${upTo}
    for await (const n of mapConcurrent(upTo(1e6), async (n) => n + 1)) {
      if (n % 250_000 > 0) continue;
      gc();
      console.log((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1));
    }`;
  return String(execFileSync(process.execPath, ["--expose-gc", "--input-type=module", "-e", code]))
    .trim()
    .split("\n");
}

const ms = (value) => `${value.toPrecision(3)} ms`;
const thumbnail = (width) => pipeline().resize({ width }).compress();

const measures = {
  async window() {
    const same = async (n) => n;
    const { ours, theirs } = await race({
      ours: () => drain(mapConcurrent(upTo(1e6), same, { concurrency: 8, window: 16 })),
      theirs: () => drain(pMapIterable(upTo(1e6), same, { concurrency: 8, backpressure: 16 })),
    });
    const heap = heapOverTime().join(", ");
    return `a million items in ${ms(ours)}, ${(theirs / ours).toFixed(2)}x pMapIterable; heap each quarter: ${heap} MB`;
  },

  async workers() {
    const files = Array(24).fill(await photo(4000, 3000));
    const batchIn = (pool) => () => drain(thumbnail(1024).map(files, { pool }));
    const { one, two } = await race({
      one: batchIn(createPool({ workers: 1 })),
      two: batchIn(createPool({ workers: 2 })),
    });
    return `${ms(one / files.length)} a photo with 1 worker; 2 give ${(one / two).toFixed(2)}x the throughput`;
  },

  async overhead() {
    const [inlinePool, workerPool] = [createPool({ workers: 0 }), createPool({ workers: 1 })];
    const figures = [];
    for (const [side, width, rounds] of [
      [4000, 1024, 20],
      [320, 96, 2000],
    ]) {
      const [file, steps] = [await photo(side, side * 0.75), thumbnail(width)];
      const runIn = (pool) => () => steps.run(file, { pool });
      const { inline, worker } = await race({ inline: runIn(inlinePool), worker: runIn(workerPool) }, rounds);
      figures.push(`${side} px: ${ms(inline)} inline, ${ms(worker)} in a worker`);
    }
    const records = pipeline()
      .stage("a", () => {})
      .stage("b", () => {});
    const { data } = await race({ data: () => drain(records.map(upTo(50_000))) });
    return `${figures.join("; ")}; a record through two empty stages: ${(data / 50).toFixed(1)} µs`;
  },

  async abort() {
    const file = await photo(6000, 4000);
    const figures = [];
    for (const workers of [0, 1]) {
      const pool = createPool({ workers });
      await thumbnail(5000).run(file, { pool });
      let worst = 0;
      for (const delay of [5, 20, 50, 80]) {
        const due = performance.now() + delay;
        await thumbnail(5000)
          .run(file, { pool, signal: AbortSignal.timeout(delay) })
          .catch(() => {});
        while (pool.stats().running > 0) await new Promise(setImmediate);
        worst = Math.max(worst, performance.now() - due);
      }
      figures.push(`${ms(worst)} ${workers ? "in a worker" : "inline"}`);
    }
    return `the work stops within ${figures.join(", ")}`;
  },
};

console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.versions.node}`);
const names = process.argv.slice(2);
for (const name of names.length > 0 ? names : Object.keys(measures)) console.log(`${name}: ${await measures[name]()}`);
