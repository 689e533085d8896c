// The cost of a workflow step on each storage, in a short run and in one ten times as long.
//   node bench/flow.js [memory] [directory] [indexeddb] [redis]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { chromium } from "playwright";
import { createServer } from "vite";
import { createEngine, memoryStorage } from "../dist/flow.js";
import { directoryStorage } from "../dist/flow-directory.js";
import { redisStorage } from "../dist/flow-redis.js";
import { startRedis } from "../test/support/redis.js";

/** Runs in the page too, so it uses nothing from outside itself. */
async function measure(createEngine, storage, rounds) {
  const shapes = {
    sequence: (size) => ["define", {}, Array(size).fill(["work", {}, []])],
    "fan-out": (times) => ["define", {}, [["concurrent_iterator", { times }, [["work", {}, []]]]]],
  };
  const engine = createEngine({ storage }).register("work", () => {});
  const rows = [];
  for (const [shape, definition] of Object.entries(shapes)) {
    const row = { shape };
    for (const size of [1000, 10_000]) {
      let best = Infinity;
      for (let round = 0; round < rounds; round++) {
        const start = performance.now();
        const { id, status } = await engine.settled(await engine.launch(definition(size)));
        best = Math.min(best, performance.now() - start);
        if (status !== "completed") throw new Error(`The run is ${status}.`);
        await engine.remove(id);
      }
      row[`µs a step at ${size}`] = Math.round((best * 1000) / size);
    }
    rows.push(row);
  }
  await engine.close();
  return rows;
}

async function inFolder(work) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-bench-"));
  return work(folder).finally(() => fs.rmSync(folder, { recursive: true }));
}

/** With a profile on disk, since a private window keeps IndexedDB in memory. */
async function inChromium(profile) {
  const server = await createServer({ configFile: false, logLevel: "error", optimizeDeps: { noDiscovery: true } });
  const executablePath = ["/usr/bin/chromium"].find(fs.existsSync);
  const browser = await chromium.launchPersistentContext(profile, { executablePath });
  try {
    const page = await browser.newPage();
    await page.goto(`${(await server.listen()).resolvedUrls.local[0]}LICENSE`);
    return await page.evaluate(`(async () => {
      const { createEngine } = await import("/dist/flow.js");
      const { indexedDbStorage } = await import("/dist/flow-indexeddb.js");
      return (${measure})(createEngine, indexedDbStorage(), 1);
    })()`);
  } finally {
    await Promise.all([browser.close(), server.close()]);
  }
}

async function onRedis() {
  const redis = await startRedis();
  return measure(createEngine, { ...redisStorage(redis.url), blobs: memoryStorage().blobs }, 1).finally(redis.close);
}

const storages = {
  memory: () => measure(createEngine, memoryStorage(), 5),
  directory: () => inFolder((folder) => measure(createEngine, directoryStorage(folder), 1)),
  indexeddb: () => inFolder(inChromium),
  redis: onRedis,
};

const rows = [];
for (const storage of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(storages)) {
  for (const row of await storages[storage]()) rows.push({ storage, ...row });
}
console.table(rows);
