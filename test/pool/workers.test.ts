import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { rest } from "../support/async.ts";
import { testWorkers } from "./worker-contract.ts";

const start = (file) => () => new Worker(new URL(file, import.meta.url));

testWorkers(start("./node-worker.js"), start("./missing.js"));

test("a caller that was suspended does not take the silence for death", async () => {
  const pool = createPool({ workers: 1, maxSilence: 500, createWorker: start("./node-worker.js") });
  await pipeline().stage("halve").run(1, { pool });
  const waiting = pipeline().stage("wait", { timeout: 1200 }).run(0, { pool });
  await rest();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800);
  await expect(waiting).rejects.toMatchObject({ code: "timeout" });
  pool.close();
});
