// What a second worker process adds, and how many steps a second one Redis carries. It starts redis-server itself.
//   node bench/redis.js [workers] [steps] [folders of camera photos]
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createEngine } from "../dist/flow.js";
import { directoryBlobs } from "../dist/flow-directory.js";
import { redisStorage } from "../dist/flow-redis.js";
import { mapConcurrent } from "../dist/index.js";
import { startRedis } from "../test/support/redis.js";
import { createPictures } from "./support/pictures.js";
import { judged, Report, size, time, times } from "./support/report.js";

const LEAST_GAIN = 1.7;
const PHOTOS_A_ROUND = 64;
const ROUNDS = 3;
const STEPS = 10_000;
/** Runs that are launched and have not settled. */
const WINDOW = 256;

const local = (file) => path.join(import.meta.dirname, file);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const count = (value) => Math.round(value).toLocaleString("en");

/** The cores that this process may use, where `taskset` can keep a process to one of them. */
function findCores() {
  const { stdout } = spawnSync("taskset", ["-p", String(process.pid)], { encoding: "utf8" });
  const mask = BigInt(`0x${stdout?.match(/: ([\da-f]+)$/m)?.[1] ?? 0}`);
  return [...mask.toString(2)].reverse().flatMap((bit, core) => (bit === "1" ? core : []));
}

/** Worker processes with one image thread each, and an engine that only launches. */
async function startFleet(redis, processes, cores) {
  const [prefix, blobs] = [`fleet-${processes}`, path.join(redis.dir, "blobs")];
  const flags = ["--participants", local("support/flow-participants.js"), "--blobs", blobs, "--prefix", prefix];
  const args = [local("../dist/cli.js"), "flow", "worker", redis.url, ...flags, "--workers", "1"];
  const workers = Array.from({ length: processes }, (_, i) =>
    cores ? spawn("taskset", ["-c", cores[i], process.execPath, ...args]) : spawn(process.execPath, args),
  );
  process.on("exit", () => workers.map((worker) => worker.kill("SIGKILL")));
  await Promise.all(workers.map(({ stderr }) => once(stderr, "data")));
  for (const { stderr } of workers) stderr.pipe(process.stderr);
  const storage = redisStorage(redis.url, { prefix });
  const engine = createEngine({ storage, blobs: directoryBlobs(blobs), worker: false });
  return {
    engine,
    /** The seconds from the first launch until the last run has settled. */
    async run(definition, allFields) {
      const start = performance.now();
      const through = async (fields) => engine.settled(await engine.launch(definition, fields));
      for await (const run of mapConcurrent(allFields, through, { concurrency: WINDOW, ordered: false })) {
        if (run.status !== "completed") throw new Error(`A run failed: ${run.errors[0]?.message}`);
      }
      return (performance.now() - start) / 1000;
    },
    async close() {
      for (const worker of workers) worker.kill("SIGKILL");
      await engine.close();
    },
  };
}

async function withFleets({ sizes, cores, ...settings }, work) {
  const redis = await startRedis(settings);
  const fleets = await Promise.all(sizes.map((processes) => startFleet(redis, processes, cores)));
  try {
    return await work(redis, ...fleets);
  } finally {
    await Promise.all(fleets.map(({ close }) => close()));
    await redis.close();
  }
}

async function workers(report, pictures) {
  const photos = await pictures.choose("photo");
  async function measure(_, ...fleets) {
    const images = await Promise.all(photos.map(({ file }) => fleets[0].engine.blobs.put(fs.readFileSync(file))));
    const batch = Array.from({ length: PHOTOS_A_ROUND }, (_, i) => ({ image: images[i % images.length] }));
    const rates = [[], []];
    // The fleets take turns, and the first round warms them up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [i, fleet] of fleets.entries())
        rates[i].push(batch.length / (await fleet.run(["web", {}, []], batch)));
    }
    const [one, two] = rates.map((rate) => median(rate.slice(1)));
    return [one.toFixed(1), two.toFixed(1), judged(times(two / one), two / one >= LEAST_GAIN)];
  }
  report.table(["photos a second", "one process", "two", `gain (${LEAST_GAIN}x)`]);
  // A lone process that is free to roam does its reading and writing on a second core, as two on two cores cannot.
  const cores = findCores();
  if (cores.length >= 2) await report.row("each kept to one core", () => withFleets({ sizes: [1, 2], cores }, measure));
  await report.row("each free to use any core", () => withFleets({ sizes: [1, 2] }, measure));
}

async function usage(redis) {
  const info = String(await redis.command("INFO"));
  const value = (name) => Number(new RegExp(`^${name}:(.*)`, "m").exec(info)[1]);
  return { seconds: value("used_cpu_sys") + value("used_cpu_user"), bytes: value("used_memory") };
}

/** On a small machine the workers run out of CPU first, so Redis's own limit is worked out from the CPU that it used. */
async function measureSteps(length, redis, fleet) {
  const definition = ["sequence", {}, Array(length).fill(["nothing", {}, []])];
  const runs = Array(STEPS / length).fill({});
  await fleet.run(definition, runs.slice(0, runs.length / 5));
  const before = await usage(redis);
  const seconds = await fleet.run(definition, runs);
  const after = await usage(redis);
  const cpu = (after.seconds - before.seconds) / STEPS;
  return [count(STEPS / seconds), time(cpu * 1000), count(1 / cpu), size((after.bytes - before.bytes) / runs.length)];
}

async function steps(report) {
  report.table(["steps that do nothing", "a second, here", "Redis's CPU a step", "a second, at most", "memory a run"]);
  for (const appendfsync of ["everysec", "always"]) {
    for (const length of [1, 10]) {
      const measure = () =>
        withFleets({ sizes: [2], appendfsync }, (redis, fleet) => measureSteps(length, redis, fleet));
      await report.row(`${length} a run, appendfsync ${appendfsync}`, measure);
    }
  }
}

const parts = { workers, steps };
const words = process.argv.slice(2);
const named = words.filter((word) => Object.hasOwn(parts, word));
const pictures = await createPictures({ folders: words.filter((word) => !named.includes(word)), most: 16 });
const report = new Report("redis", /./, pictures.credit);
for (const name of named.length > 0 ? named : Object.keys(parts)) await parts[name](report, pictures);
if (report.failures > 0) process.exitCode = 1;
