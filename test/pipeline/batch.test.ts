import { getEventListeners } from "node:events";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createQueue, pipeline } from "../../src/index.ts";
import { collect, counting, latch, metered, never, onFakeClock, rest, sleep, wait } from "../support/async.ts";
import { boom, inline, jpeg } from "./fixtures.ts";

const pass = pipeline().stage("pass", () => {});

test("one bad item never ends a batch", async () => {
  const inputs = [jpeg, new Uint8Array(99), jpeg];
  const progress = [];
  const steps = pipeline().resize({ width: 30 });
  expect(await collect(steps.map(inputs, { onProgress: (event) => progress.push(event) }))).toMatchObject([
    { ok: true, index: 0, input: jpeg, result: { width: 30 } },
    { ok: false, index: 1, input: inputs[1], error: { code: "unsupported" } },
    { ok: true, index: 2, input: jpeg, result: { width: 30 } },
  ]);
  expect(progress).toContainEqual({ index: 2, stage: "compress", fraction: 1 });
});

test("maxConsecutiveFailures ends an endless batch, after giving every outcome", async () => {
  const [source, seen] = counting();
  const steps = pipeline().stage("upload", ({ value }) => value !== 2 && boom());
  const outcomes = [];
  const loop = async () => {
    for await (const { ok } of steps.map(source, { maxConsecutiveFailures: 3, concurrency: 1 })) outcomes.push(ok);
  };
  await expect(loop()).rejects.toMatchObject({
    code: "stage-failed",
    stage: "upload",
    message: expect.stringContaining("3 items"),
  });
  expect([outcomes, seen]).toEqual([[false, false, true, false, false, false], { pulled: 6, closed: true }]);
});

test("a timer can abort a batch whose stages never wait", async () => {
  const loop = async () => {
    for await (const _ of pass.map(counting()[0], { signal: AbortSignal.timeout(5) }));
  };
  await expect(loop()).rejects.toMatchObject({ name: "TimeoutError" });
});

test("leaving the loop waits for the items in flight to be undone", async () => {
  const undone = [];
  const undo = ({ index }) => sleep(5).then(() => undone.push(index));
  const steps = pipeline()
    .stage("hold", () => {}, { undo })
    .stage("hang", ({ index }) => (index ? never() : rest()));
  for await (const _ of steps.map([0, 1, 2])) break;
  expect(undone).toEqual([1, 2]);
});

test("pause takes no more until resume", async () => {
  const [source, seen] = counting(20);
  const batch = pass.map(source, { concurrency: 2 });
  await batch.next();
  batch.pause();
  const { pulled } = seen;
  const others = collect(batch);
  await rest();
  expect([seen.pulled, batch.stats().inProgress]).toEqual([pulled, 0]);
  batch.resume();
  expect(await others).toHaveLength(19);
});

test("cancel aborts one item, started or not", async () => {
  const work = vi.fn(({ index }) => index === 0 && never());
  const batch = pipeline().stage("work", work).map([0, 1, 2], { concurrency: 2, window: 2 });
  const outcomes = collect(batch);
  await rest();
  expect([batch.cancel(1), batch.cancel(2, "unwanted"), batch.cancel(0)]).toEqual([false, true, true]);
  expect(await outcomes).toMatchObject([{ error: { name: "AbortError" } }, { ok: true }, { error: "unwanted" }]);
  expect(work).toHaveBeenCalledTimes(2);
});

test("drain finishes what has started, even from inside the loop, and takes no more", async () => {
  const [source, seen] = counting();
  const batch = pipeline()
    .stage("work", () => sleep(2))
    .map(source, { concurrency: 3 });
  const outcomes = [];
  for await (const { ok } of batch) {
    if (outcomes.push(ok) > 1) continue;
    await batch.drain();
    expect([batch.stats().inProgress, seen.closed]).toEqual([0, true]);
  }
  expect(outcomes).toEqual(Array(seen.pulled).fill(true));
});

test("drain ends a batch that is waiting on an idle queue", async () => {
  const queue = createQueue();
  const batch = pass.map(queue);
  const outcomes = collect(batch);
  await queue.push("a");
  await rest();
  await batch.drain();
  expect(await outcomes).toMatchObject([{ ok: true, input: "a" }]);
  await expect(queue.push("b")).rejects.toThrow("has ended");
});

test("stats count items, and each stage's work and queue", async () => {
  const gate = latch();
  const steps = pipeline()
    .compress()
    .stage("upload", ({ index }) => gate.opened.then(() => index === 0 && boom()), { concurrency: 1 });
  const batch = steps.map([jpeg, jpeg, jpeg], inline);
  const outcomes = collect(batch);
  await expect.poll(() => batch.stats().stages.upload?.queued).toBe(2);
  expect(batch.stats()).toMatchObject({ started: 3, inProgress: 3, stages: { compress: { count: 3, queued: 0 } } });
  gate.open();
  await outcomes;
  expect(batch.stats()).toMatchObject({
    inProgress: 0,
    completed: 2,
    failed: 1,
    stages: { upload: { count: 3, failed: 1, queued: 0 } },
  });
  expect(batch.stats().stages.compress.meanMs).toBeGreaterThan(0);
});

test("add never blocks, and the batch ends when the added work has", async () => {
  const split = ({ value }, { add }) => value > 0 && [1, 2].forEach(() => void add(value - 1));
  const steps = pipeline().stage("split", split);
  const outcomes = await collect(steps.map([5], { concurrency: 1, window: 1 }));
  expect(outcomes.map(({ index }) => index)).toEqual([...Array(63).keys()]);
  await expect(steps.run(1)).rejects.toThrow("Use map([input])");
});

test("every item has exactly one outcome, and nothing is left over, under random delays, failures and interruptions", async () => {
  const ms = fc.nat(15);
  const small = fc.integer({ min: 1, max: 4 });
  const scenario = fc.record({
    items: fc.array(fc.record({ first: ms, second: ms, failures: fc.nat(3), adds: fc.boolean() }), {
      maxLength: 15,
      size: "max",
    }),
    settings: fc.record({ concurrency: small, window: fc.integer({ min: 1, max: 8 }), ordered: fc.boolean() }),
    options: fc.record(
      { concurrency: small, timeout: fc.constant(12), batch: fc.record({ size: small, wait: ms }) },
      { requiredKeys: [] },
    ),
    action: fc.constantFrom("none", "leave", "abort", "drain", "cancel", "pause"),
    at: fc.integer({ min: 1, max: 10 }),
  });
  const property = fc.asyncProperty(scenario, async ({ items, settings, options, action, at }) => {
    const [source, seen] = counting(items.length);
    const controller = new AbortController();
    const planOf = ({ input }) => items[input] ?? { first: 1, second: 1, failures: 0 };
    const held = new Set();
    let added = 0;
    const first = async (item, { signal, add }) => {
      await wait(planOf(item).first, signal);
      if (planOf(item).adds) add(`part ${added++}`);
      held.add(item.index);
    };
    const [second, meter] = metered(async (given, { signal, attempt }) => {
      const [item] = [given].flat();
      await wait(planOf(item).second, signal);
      if (attempt <= planOf(item).failures) boom();
    });
    const batch = pipeline()
      .stage("first", first, { undo: ({ index }) => held.delete(index) })
      .stage("second", second, { ...options, retry: { attempts: 3, delay: 4 } })
      .map(source, { ...settings, signal: controller.signal });

    const outcomes = [];
    const timers = await onFakeClock(async () => {
      try {
        for await (const outcome of batch) {
          expect(batch.stats().started - outcomes.push(outcome)).toBeLessThanOrEqual(settings.window);
          expect(batch.stats().inProgress).toBeLessThanOrEqual(settings.concurrency);
          await sleep(1);
          if (outcomes.length !== at) continue;
          if (action === "leave") break;
          if (action === "abort") controller.abort("stop");
          if (action === "drain") await batch.drain();
          if (action === "cancel") batch.cancel(at);
          if (action === "pause") await sleep(batch.pause() ?? 30).then(() => batch.resume());
        }
      } catch (error) {
        if (error !== "stop") throw error;
      }
    });

    const indexes = outcomes.map(({ index }) => index);
    const stats = batch.stats();
    expect(new Set(outcomes.map(({ input }) => input)).size).toBe(outcomes.length);
    if (settings.ordered) expect(indexes).toEqual([...indexes.keys()]);
    if (!["leave", "abort"].includes(action)) expect(outcomes).toHaveLength(seen.pulled + added);
    if (["none", "cancel", "pause"].includes(action)) expect(seen.pulled).toBe(items.length);
    for (const { ok, index } of outcomes) expect(held.has(index)).toBe(ok);
    expect(held.size).toBe(stats.completed);
    expect(meter.most).toBeLessThanOrEqual(options.concurrency ?? Infinity);
    expect([seen.closed, timers, stats.inProgress, stats.stages.second?.queued ?? 0]).toEqual([true, 0, 0, 0]);
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
