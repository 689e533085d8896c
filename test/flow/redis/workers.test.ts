import { createPool, pipeline } from "pixmill";
import { describe, expect, test } from "vitest";
import { tasks } from "../../../src/flow/index.ts";
import { node, sleep } from "../support.ts";
import { eventually, fleet, hasRedis, suiteRedis } from "./support.ts";

const sequence = (...children) => node("sequence", {}, ...children);
const fanOut = (times, child) => node("concurrent_iterator", { times }, child);

/** A participant whose calls end when they are opened, or aborted. */
function gate() {
  const calls = [];
  const consume = ({ signal, key }) => new Promise((open) => calls.push({ open, signal, key }));
  return { calls, consume };
}

describe.skipIf(!hasRedis)("workers on Redis", () => {
  const redis = suiteRedis();
  const registered = (prefix, count) =>
    eventually(async () => expect(await redis.command("HLEN", `${prefix}:participants`)).toBe(count));

  test("each takes only the calls that it registered, and a launcher takes none", async () => {
    const { engine, prefix, faults } = fleet(redis);
    const log = [];
    const as = (worker) => (item) => void log.push(`${worker} ${item.participant} ${item.params.size}`);
    engine().register("up:é", as("first"), { params: { size: 1 } });
    engine()
      .register(/^upl/, as("second"))
      .register(/^u/, as("last"), { params: { size: 2 } });
    engine().register("review", tasks, { params: { ask: { ok: "boolean" } } });
    const launcher = engine({ worker: false }).register("up:é", as("launcher"));
    await registered(prefix, 4);
    await sleep(200);
    const id = await launcher.launch(sequence(...["up:é", "upload", "undo", "review", "nobody"].map((it) => node(it))));
    const [task] = (await launcher.settled(id)).tasks;
    expect([log, task.params]).toEqual([
      ["first up:é 1", "second upload undefined", "last undo 2"],
      { ask: { ok: "boolean" } },
    ]);
    await launcher.tasks.reply(task.id, { ok: true });
    expect((await launcher.settled(id)).errors[0].message).toContain('no participant or subprocess named "nobody"');
    expect(faults).toEqual([]);
  });

  test("a call waits for a worker that is away, and a timer outlives the worker that set it", async () => {
    const { engine } = fleet(redis);
    const first = engine().register("work", () => ({ by: "first" }));
    const id = await first.launch(sequence(node("wait", { for: "500ms" }), node("work")));
    await first.close();
    const other = engine().register("other", () => {});
    await eventually(async () => expect(await other.get(id)).toMatchObject({ status: "running", timers: [] }));
    engine().register("work", () => ({ by: "second" }));
    expect(await other.settled(id)).toMatchObject({ status: "completed", fields: { by: "second" } });
  });

  test("one run's branches are spread over the workers, and each is counted once", async () => {
    const { engine, faults } = fleet(redis);
    const calls = [];
    const takers = new Set();
    const workers = ["a", "b", "c"].map((name) =>
      engine().register("work", async ({ key, params }) => {
        calls.push(key);
        takers.add(name);
        await eventually(() => expect(takers.size).toBe(3));
        return { [`done${params.i}`]: true };
      }),
    );
    const run = await workers[0].settled(await workers[0].launch(fanOut(300, node("work", { i: "$v:i" }))));
    expect([run.status, Object.keys(run.fields).length, calls.length, faults]).toEqual(["completed", 300, 300, []]);
  });

  test("a worker takes what its pool holds, or a participant's concurrency, and leaves the rest", async () => {
    const { engine, prefix } = fleet(redis);
    const [images, others] = [gate(), gate()];
    const held = pipeline().stage("hold", (_, { signal }) => images.consume({ signal }));
    const worker = engine({ pool: createPool({ workers: 2 }) })
      .register("a", held)
      .register("b", held)
      .register("other", others.consume, { concurrency: 3 });
    const image = await worker.blobs.put(new Blob(["never decoded"]));
    const waiting = (name) => redis.command("LLEN", `${prefix}:queue:name-${name}:wait`);
    for (const [name, taken] of Object.entries({ a: 8, b: 1, other: 3 })) {
      await worker.launch(fanOut(20, node(name)), { image });
      await eventually(async () => expect(await waiting(name)).toBe(20 - taken));
    }
    await sleep(300);
    expect([images.calls.length, others.calls.length]).toEqual([9, 3]);
  });

  test.each([
    ["cancel", ["cancel", "tidied", "handler"]],
    ["kill", ["kill"]],
  ])("a %s reaches the worker that has the call", async (operation, expected) => {
    const { engine } = fleet(redis);
    const { calls, consume } = gate();
    const log = [];
    async function cancel(reason) {
      log.push(reason);
      // Past the time at which a call that no one has taken is withdrawn.
      await (reason === "kill" ? new Promise(() => {}) : sleep(2300));
      log.push("tidied");
    }
    engine()
      .register("job", { consume, cancel })
      .register("handler", () => void log.push("handler"));
    const operator = engine({ worker: false });
    const id = await operator.launch(node("job", { on_cancel: "handler" }));
    await eventually(() => expect(calls).toHaveLength(1));
    await operator[operation](id);
    expect((await operator.settled(id)).status).toBe("cancelled");
    await eventually(() => expect([log, calls[0].signal.reason]).toEqual([expected, operation]));
  });

  test("a call that is cancelled in its queue waits for no worker, and is never made", async () => {
    const { engine } = fleet(redis);
    const { calls, consume } = gate();
    const worker = engine().register("job", consume, { concurrency: 1 });
    const first = await worker.launch(node("job"));
    const [queued, last] = [await worker.launch(node("job")), await worker.launch(node("job"))];
    await worker.cancel(queued);
    expect((await worker.settled(queued)).status).toBe("cancelled");
    for (const index of [0, 1]) await eventually(() => calls[index].open());
    await Promise.all([worker.settled(first), worker.settled(last)]);
    expect(calls).toHaveLength(2);
  });

  test("a removed run's call is killed, and its reply does not reach the next run of that id", async () => {
    const { engine } = fleet(redis);
    const { calls, consume } = gate();
    engine().register("job", consume);
    const operator = engine({ worker: false });
    await operator.launch(node("job"), {}, { id: "run" });
    await eventually(() => expect(calls).toHaveLength(1));
    await operator.remove("run");
    await operator.launch(node("job"), {}, { id: "run" });
    calls[0].open({ from: "old" });
    await eventually(() => calls[1].open({ mine: true }));
    expect((await operator.settled("run")).fields).toEqual({ mine: true });
  });

  test("a commit whose jobs were never sent is found by a worker", async () => {
    const { engine, storage, prefix } = fleet(redis, { stalledAfter: 1000 });
    const worker = engine().register("job", () => ({ done: true }));
    await eventually(async () => expect(await redis.command("EXISTS", `${prefix}:audited`)).toBe(1));
    // With no carrier, it is like a launcher that dies after each commit.
    const launcher = engine({ storage: { ...storage(), carrier: undefined }, worker: false });
    const id = await launcher.launch(node("job"));
    expect((await launcher.settled(id)).fields).toEqual({ done: true });
    await eventually(async () => expect(await redis.command("EXISTS", `${prefix}:outbox`)).toBe(0));
    await worker.close();
  });

  test("a drain finishes the call in hand and takes no other, and a close hands its call back", async () => {
    const { engine, faults } = fleet(redis, { stalledAfter: 600_000 });
    const { calls, consume } = gate();
    const first = engine().register("job", consume);
    const id = await first.launch(sequence(node("job"), node("job")));
    await eventually(() => expect(calls).toHaveLength(1));
    const drained = first.drain();
    await sleep(100);
    calls[0].open({ first: true });
    await drained;
    expect([calls.length, calls[0].signal.aborted]).toEqual([1, false]);

    const second = engine().register("job", consume);
    await eventually(() => expect(calls).toHaveLength(2));
    await second.close();
    const third = engine().register("job", ({ key }) => ({ key }));
    expect((await third.settled(id)).fields).toEqual({ first: true, key: calls[1].key });
    expect([calls[1].signal.reason, faults]).toEqual(["close", []]);
  });

  test("a paused run takes its reply, and waits to be resumed", async () => {
    const { engine } = fleet(redis);
    const { calls, consume } = gate();
    engine().register("job", consume);
    const operator = engine({ worker: false });
    const id = await operator.launch(sequence(node("job"), node("wait", { for: "10ms" }), node("set", { a: 1 })));
    await eventually(() => expect(calls).toHaveLength(1));
    await operator.pause(id);
    calls[0].open();
    expect(await operator.settled(id)).toMatchObject({ status: "paused", timers: [] });
    await operator.resume(id);
    expect(await operator.settled(id)).toMatchObject({ status: "completed", fields: { a: 1 } });
  });
});
