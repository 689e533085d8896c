import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { createPool, pipeline } from "../../src/index.ts";
import { defaultPool } from "../../src/pool/pool.ts";
import { rest } from "../support/async.ts";
import { photo } from "../support/pictures.ts";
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

test("the default pool starts no worker for its first job, and one for its second", async () => {
  const shrink = () => pipeline().resize({ width: 20 }).run(photo(40, 30));
  const first = await shrink();
  expect(defaultPool().stats()).toMatchObject({ workers: 0, running: 0, memory: 0 });
  expect((await shrink()).bytes).toEqual(first.bytes);
  expect(defaultPool().stats().workers).toBe(1);
});
