// The cases that specify the language, in memory and on Redis. Their format is described in their file.
import fs from "node:fs";
import { describe, test } from "vitest";
import { createEngine, memoryStorage } from "../../src/flow/index.ts";
import { redisStorage } from "../../src/flow/storage/redis/index.ts";
import { hasRedis, suiteRedis } from "./redis/support.ts";

const { cases } = JSON.parse(fs.readFileSync(new URL("fixtures/cases.json", import.meta.url), "utf8"));

/** Some cases are races, so their times are stretched until no delay of a busy machine decides one. */
const stretched = (tree, stretch) =>
  JSON.parse(JSON.stringify(tree).replace(/"([\d.]+)s\b/g, (_, seconds) => `"${seconds * stretch}s`));

async function play({ tree, fields }, { storage, workers, stretch }) {
  const log = [];
  const counts = { failCalls: 0, slowFinished: 0, slowCancelled: 0 };
  function fail({ params }) {
    if (++counts.failCalls <= (params.times ?? Infinity)) throw new Error("boom");
  }
  async function slow({ params, signal }) {
    let timer = null;
    await new Promise((resolve) => {
      timer = setTimeout(resolve, params.ms * stretch);
      signal.addEventListener("abort", resolve);
    });
    clearTimeout(timer);
    counts[signal.aborted ? "slowCancelled" : "slowFinished"]++;
  }
  const { blobs } = memoryStorage();
  const engines = Array.from({ length: workers }, () =>
    createEngine({ storage: storage(), blobs })
      .register("trace", ({ params }) => void log.push(params.msg))
      .register("fail", fail)
      .register("slow", slow),
  );
  try {
    const run = await engines[0].settled(await engines[0].launch(stretched(tree, stretch), fields));
    return { run, log, counts: { ...counts } };
  } finally {
    await Promise.all(engines.map((engine) => engine.close()));
  }
}

function check({ run, log, counts }, expected, expect) {
  const grouped = expected.trace.map((entry) =>
    Array.isArray(entry) ? log.splice(0, entry.length).sort() : log.shift(),
  );
  expect([...grouped, ...log]).toEqual(
    expected.trace.map((entry) => (Array.isArray(entry) ? entry.toSorted() : entry)),
  );
  expect(expected).toMatchObject({ status: run.status, ...counts });
  if (run.status === "error") expect(run.errors).toHaveLength(expected.errorCount);
  if (run.status !== "completed") return;
  const fields = JSON.parse(JSON.stringify(run.fields, (key, value) => (key === "__result__" ? undefined : value)));
  for (const [key, value] of Object.entries(expected.fields)) expect(fields[key], key).toEqual(value);
  for (const key of expected.absentFields ?? []) expect(fields).not.toHaveProperty([key]);
  for (const key of expected.presentFields ?? []) expect(fields).toHaveProperty([key]);
}

describe("in memory", () => {
  test.concurrent.for(cases)("$name", async (each, { expect }) => {
    check(await play(each, { storage: memoryStorage, workers: 1, stretch: 1 }), each.expected, expect);
  });
});

describe.skipIf(!hasRedis)("on Redis, with two workers", () => {
  const redis = suiteRedis();
  test.concurrent.for(cases)("$name", async (each, { expect }) => {
    const storage = () => redisStorage(redis.url, { prefix: each.name });
    check(await play(each, { storage, workers: 2, stretch: 10 }), each.expected, expect);
  });
});
