import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { afterAll, beforeAll, onTestFinished, vi } from "vitest";
import { createEngine, memoryStorage } from "../../../src/flow/index.ts";
import { redisStorage } from "../../../src/flow/storage/redis/index.ts";
import { findProgram } from "../../support/programs.ts";
import { startRedis } from "../../support/redis.js";

export const hasRedis = Boolean(findProgram("redis-server", "apt-get install redis-server"));

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/** One Redis for the tests of a suite. */
export function suiteRedis() {
  const redis = {};
  beforeAll(async () => void Object.assign(redis, await startRedis()));
  afterAll(() => redis.close?.());
  return redis;
}

/** A Redis that this test may kill or fill. */
export async function ownRedis(settings?) {
  const redis = await startRedis(settings);
  onTestFinished(redis.close);
  return redis;
}

/** An empty storage. Each engine from `engine()` has connections of its own, as if it were on another machine. */
export function fleet({ url }, settings?) {
  const prefix = crypto.randomUUID();
  const { blobs } = memoryStorage();
  const faults = [];
  const storage = () => redisStorage(url, { prefix, ...settings });
  function engine(options?) {
    const made = createEngine({ storage: storage(), blobs, onFault: (error) => faults.push(error), ...options });
    onTestFinished(() => made.close());
    return made;
  }
  return { prefix, faults, storage, engine };
}

/** Starts `pixmill flow worker`. */
export function startWorker(args, options?) {
  const child = spawn(process.execPath, [path.resolve("dist/cli.js"), "flow", "worker", ...args], options);
  const worker = { stdout: "", stderr: "", kill: (signal) => child.kill(signal), ended: once(child, "close") };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (text) => {
      worker[name] += text;
    });
  }
  onTestFinished(() => void child.kill("SIGKILL"));
  return worker;
}
