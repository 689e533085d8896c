// What holds of a pool's workers in every runtime.
import { expect, onTestFinished, test } from "vitest";
import { createPool, PixmillError, pipeline } from "../../src/index.ts";

const blank = (side) => ({ data: new Uint8Array(side * side * 4).fill(255), width: side, height: side });
const [small, big] = [blank(64), blank(4000)];
const half = pipeline().resize({ width: 32 });
const slow = pipeline().vibrance(0.5).resize({ width: 3999 }).compress({ format: "jpeg" });

async function outcomesOf(batch) {
  const outcomes = [];
  for await (const { result, error } of batch) outcomes.push(error ?? result);
  return outcomes;
}

export function testWorkers(startWorker, startMissingWorker) {
  function poolOf(options) {
    const workers = [];
    const pool = createPool({ workers: 1, createWorker: () => workers[workers.push(startWorker()) - 1], ...options });
    onTestFinished(() => pool.close());
    return { pool, workers };
  }

  test("workers start on demand, up to the bound, and idle ones go", async () => {
    const { pool, workers } = poolOf({ workers: 2, idleTimeout: 500 });
    expect(workers).toHaveLength(0);
    await half.run(small, { pool });
    expect(workers).toHaveLength(1);
    await outcomesOf(half.map(Array(8).fill(small), { pool }));
    expect(workers).toHaveLength(2);
    await expect
      .poll(() => pool.stats(), { timeout: 10_000 })
      .toEqual({ workers: 0, running: 0, waiting: 0, memory: 0 });
    expect((await half.run(small, { pool })).warnings).toEqual([]);
  });

  test("a worker that is killed in the middle of a job costs that job only", async () => {
    const { pool, workers } = poolOf({ maxSilence: 2000 });
    const onProgress = ({ index, fraction }) => index === 1 && fraction > 0 && workers[0].terminate();
    const steps = pipeline().when(({ index }) => index === 1, slow, half);
    const killInJob = (progress) => progress.stage === "vibrance" && onProgress(progress);
    const outcomes = await outcomesOf(steps.map([small, big, small], { pool, onProgress: killInJob }));
    expect(outcomes).toMatchObject([{ width: 32 }, { code: "worker-died" }, { width: 32, warnings: [] }]);
    expect(workers).toHaveLength(2);
  });

  test("an aborted job stops, and frees its lane", async () => {
    const { pool } = poolOf();
    const controller = new AbortController();
    const onProgress = ({ fraction }) => fraction > 0 && controller.abort("stop");
    await expect(slow.run(big, { pool, signal: controller.signal, onProgress })).rejects.toBe("stop");
    expect((await half.run(small, { pool })).width).toBe(32);
  });

  test("a served stage sees the item and changes the picture", async () => {
    const steps = half.stage("measure").stage("invert").compress({ format: "rgba" });
    const { value, bytes } = await steps.run(small, { pool: poolOf().pool, meta: { id: 7 } });
    expect([value, [...bytes.subarray(0, 4)]]).toEqual([
      [32, 7, 0, 1],
      [0, 0, 0, 255],
    ]);
  });

  test("a served stage can add work, and take batches", async () => {
    const { pool } = poolOf();
    expect(await outcomesOf(pipeline().stage("halve").map([4], { pool }))).toMatchObject([
      { value: 4 },
      { value: 2 },
      { value: 1 },
    ]);
    await expect(pipeline().stage("halve").run(4, { pool })).rejects.toThrow("Use map([input])");
    const grouped = pipeline().stage("odd", { batch: { size: 2, wait: 60_000 } });
    expect(await outcomesOf(grouped.map([1, 2], { pool }))).toMatchObject([{ value: 2 }, { cause: { code: "EEVEN" } }]);
  });

  test("an error keeps its class, code and cause across a worker", async () => {
    const { pool } = poolOf();
    const { code, cause } = await pipeline()
      .stage("fail")
      .run(0, { pool })
      .catch((error) => error);
    expect([code, cause.code, cause.cause.code, cause.cause.message]).toEqual([
      "stage-failed",
      "corrupt",
      "EINNER",
      "inner",
    ]);
    expect([cause instanceof PixmillError, cause.cause instanceof RangeError]).toEqual([true, true]);
    await expect(half.stage("bytes").compress().run(small, { pool })).rejects.toThrow("sees item.pixels");
    await expect(pipeline().stage("missing").run(0, { pool })).rejects.toThrow('no stage "missing"');
    await expect(pipeline().stage("fail").run(0)).rejects.toThrow("createPool({ createWorker })");
  });

  test("waiting for a worker does not count against a stage's timeout", async () => {
    const { pool } = poolOf();
    const first = pipeline().stage("wait", { timeout: 1000, onError: "skip" }).run(0, { pool });
    expect((await pipeline().stage("halve", { timeout: 900 }).run(1, { pool })).value).toBe(1);
    await first;
  });

  test("a stage that will not stop loses its worker", async () => {
    const { pool, workers } = poolOf();
    await half.run(small, { pool });
    await expect(pipeline().stage("spin", { timeout: 50 }).run(0, { pool })).rejects.toMatchObject({ code: "timeout" });
    await half.run(small, { pool });
    expect(workers).toHaveLength(2);
  });

  test("a worker that ends itself or hangs is dead, and one that only waits is not", async () => {
    const { pool } = poolOf({ maxSilence: 500 });
    for (const name of ["exit", "spin"]) {
      await expect(pipeline().stage(name).run(0, { pool })).rejects.toMatchObject({ code: "worker-died", stage: name });
    }
    await half.run(small, { pool });
    await expect(pipeline().stage("wait", { timeout: 1000 }).run(0, { pool })).rejects.toMatchObject({
      code: "timeout",
    });
  });

  test("jobs run inline, and say so, when a worker cannot be started", async () => {
    const refuse = () => {
      throw new Error("not allowed");
    };
    for (const createWorker of [refuse, startMissingWorker]) {
      const outcomes = await outcomesOf(half.map([small, small, small], { pool: poolOf({ createWorker }).pool }));
      expect(outcomes).toMatchObject(
        Array(3).fill({ width: 32, warnings: [expect.stringContaining("calling thread")] }),
      );
    }
  });
}
