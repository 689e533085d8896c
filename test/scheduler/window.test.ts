import { getEventListeners } from "node:events";
import { Readable } from "node:stream";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mapConcurrent, prefetch } from "../../src/scheduler/map-concurrent.ts";
import { createQueue } from "../../src/scheduler/queue.ts";
import { collect, counting, latch, metered, never, onFakeClock, rest, sleep, wait } from "../support/async.ts";

const same = (item) => item;

describe("mapConcurrent", () => {
  test.each([
    ["a list", () => [1, 2, 3]],
    ["a set", () => new Set([1, 2, 3])],
    ["an async iterable", () => Readable.from([1, 2, 3])],
    ["a ReadableStream", () => ReadableStream.from([1, 2, 3])],
  ])("takes %s", async (_, source) => {
    expect(await collect(mapConcurrent(source(), (n, { index }) => n * 10 + index))).toEqual([10, 21, 32]);
  });

  test("starts nothing before the first next()", async () => {
    const [source, seen] = counting();
    const outputs = mapConcurrent(source, same, { window: 3 });
    await rest();
    expect(seen.pulled).toBe(0);
    await outputs.next();
    expect(seen.pulled).toBe(4);
  });

  test("one slow item does not idle the other slots, until the window is full", async () => {
    const slow = latch();
    const [source, seen] = counting();
    const [work, meter] = metered((n) => (n === 0 ? slow.opened : n));
    const first = mapConcurrent(source, work, { concurrency: 2, window: 16 }).next();
    await rest();
    expect([seen.pulled, meter.running, meter.most]).toEqual([16, 1, 2]);
    slow.open("late");
    expect(await first).toEqual({ done: false, value: "late" });
  });

  test("gives results as they finish when it is not ordered", async () => {
    const outputs = mapConcurrent([30, 10, 20], (ms) => sleep(ms).then(() => ms), { ordered: false });
    await onFakeClock(async () => expect(await collect(outputs)).toEqual([10, 20, 30]));
  });

  test("answers several next() calls in order", async () => {
    const outputs = mapConcurrent([1, 2], async (n) => n);
    const steps = await Promise.all([outputs.next(), outputs.next(), outputs.next()]);
    expect(steps.map(({ value }) => value)).toEqual([1, 2, undefined]);
  });

  const idleSources = {
    "a ReadableStream": (closed) => new ReadableStream({ start: (stream) => stream.enqueue(1), cancel: closed }),
    "a Node stream": (closed) => {
      const stream = new Readable({ objectMode: true, read() {} }).on("close", closed);
      stream.push(1);
      return stream;
    },
    "an iterator": (closed) => {
      const steps = [Promise.resolve({ value: 1 })];
      return { [Symbol.asyncIterator]: () => ({ next: () => steps.pop() ?? never(), return: closed }) };
    },
  };

  describe.each(Object.entries(idleSources))("while %s is idle", (_, create) => {
    test.each(["leaving", "an abort", "an error"])("%s closes it at once", async (way) => {
      const [closed, failure, controller] = [latch(), latch(), new AbortController()];
      let signal = null;
      const work = (_, call) => {
        signal = call.signal;
        return failure.opened.then((error) => Promise.reject(error));
      };
      const outputs = mapConcurrent(create(closed.open), work, { signal: controller.signal });
      const first = outputs.next().catch(same);
      await rest();
      if (way === "leaving") await outputs.return();
      if (way === "an abort") controller.abort("stop");
      if (way === "an error") failure.open("stop");
      await closed.opened;
      expect(await first).toEqual(way === "leaving" ? { done: true } : "stop");
      expect(signal.aborted).toBe(way !== "an error");
    });
  });

  test("leaving does not wait for a generator that is waiting", async () => {
    async function* source() {
      yield 1;
      await never();
    }
    for await (const n of mapConcurrent(source(), same)) {
      expect(n).toBe(1);
      break;
    }
  });

  test("a source's error comes after the items that it gave", async () => {
    async function* source() {
      yield* [1, 2];
      throw new Error("broken");
    }
    const outputs = mapConcurrent(source(), (n) => sleep(5).then(() => n));
    expect([(await outputs.next()).value, (await outputs.next()).value]).toEqual([1, 2]);
    await expect(outputs.next()).rejects.toThrow("broken");
    expect((await outputs.next()).done).toBe(true);
  });

  test("a signal that is already aborted takes nothing", async () => {
    const [source, seen] = counting();
    await expect(mapConcurrent(source, same, { signal: AbortSignal.abort("no") }).next()).rejects.toBe("no");
    expect(seen.pulled).toBe(0);
  });

  test.each([
    [() => mapConcurrent("abc", same), /source must be a list/],
    [() => mapConcurrent([], 3), /must be a function/],
    [() => mapConcurrent([], same, { concurrency: 0 }), /concurrency must be/],
    [() => mapConcurrent([], same, { concurency: 2 }), /no option "concurency"/],
    [() => prefetch([]), /count must be/],
  ])("refuses a wrong call (%#)", (call, message) => expect(call).toThrow(message));

  test("keeps every promise under random delays, failures, aborts and early exits", async () => {
    const ms = fc.nat(20);
    const scenario = fc.record({
      items: fc.array(fc.record({ arrives: ms, takes: ms, held: ms }), { maxLength: 25, size: "max" }),
      settings: fc.record({
        concurrency: fc.integer({ min: 1, max: 6 }),
        window: fc.integer({ min: 1, max: 9 }),
        ordered: fc.boolean(),
      }),
      ending: fc.constantFrom("none", "leave", "abort", "failure"),
      at: fc.nat(25),
      isAsync: fc.boolean(),
    });
    const property = fc.asyncProperty(scenario, async ({ items, settings, ending, at, isAsync }) => {
      const controller = new AbortController();
      const [numbers, seen] = counting(items.length);
      const gone = new AbortController();
      const slowly = {
        next: () => wait(items[seen.pulled]?.arrives ?? 0, gone.signal).then(() => numbers.next()),
        return() {
          gone.abort();
          seen.closed = true;
        },
      };
      const [work, meter] = metered(async (n, { signal }) => {
        await wait(items[n].takes, signal);
        if (n === at && ending === "abort") controller.abort("stop");
        if (n === at && ending === "failure") throw "stop";
        return n;
      });
      const taken = [];
      let thrown = null;
      const timers = await onFakeClock(async () => {
        const source = isAsync ? { [Symbol.asyncIterator]: () => slowly } : numbers;
        try {
          for await (const n of mapConcurrent(source, work, { ...settings, signal: controller.signal })) {
            taken.push(n);
            if (n === at && ending === "leave") break;
            await sleep(items[n].held);
            expect(seen.pulled - taken.length).toBeLessThanOrEqual(settings.window);
          }
        } catch (error) {
          thrown = error;
        }
      });
      const endsEarly = ending !== "none" && at < items.length;
      expect(thrown).toBe(endsEarly && ending !== "leave" ? "stop" : null);
      expect(new Set(taken).size).toBe(endsEarly ? taken.length : items.length);
      if (settings.ordered) expect(taken).toEqual([...taken.keys()]);
      expect(meter.most).toBeLessThanOrEqual(settings.concurrency);
      expect([seen.closed, timers, getEventListeners(controller.signal, "abort")]).toEqual([true, 0, []]);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test("prefetch keeps its count of items ready", async () => {
  const [source, seen] = counting();
  for await (const n of prefetch(source, 3)) {
    await rest();
    expect(seen.pulled).toBe(n + 4);
    if (n === 2) break;
  }
  expect(seen.closed).toBe(true);
});

describe("createQueue", () => {
  test("a push waits while the queue is full, and closing loses none", async () => {
    const queue = createQueue({ capacity: 2 });
    const accepted = [];
    for (const n of [1, 2, 3, 4]) queue.push(n).then(() => accepted.push(n));
    queue.close();
    await rest();
    expect([accepted, queue.size]).toEqual([[1, 2], 2]);
    expect(await collect(queue)).toEqual([1, 2, 3, 4]);
    await expect(queue.push(5)).rejects.toThrow("The queue is closed");
  });

  test("with no capacity it hands items straight over", async () => {
    const queue = createQueue({ capacity: 0 });
    const outputs = collect(mapConcurrent(queue, (n) => n * 2));
    for (const n of [1, 2, 3]) await queue.push(n);
    queue.close();
    expect(await outputs).toEqual([2, 4, 6]);
  });

  test("a waiting push rejects when the batch ends, and what was accepted stays", async () => {
    const queue = createQueue({ capacity: 1 });
    const pushes = Promise.allSettled([1, 2, 3, 4, 5].map((n) => queue.push(n)));
    const outputs = mapConcurrent(queue, never, { concurrency: 2 });
    outputs.next();
    await rest();
    await outputs.return();
    const refusal = expect.stringContaining("has ended");
    expect((await pushes).map(({ reason }) => reason?.message)).toEqual([
      undefined,
      undefined,
      undefined,
      refusal,
      refusal,
    ]);
    expect(await collect(queue)).toEqual([3]);
  });
});
