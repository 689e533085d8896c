import http from "node:http";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createEngine, memoryStorage, tasks } from "../../src/flow/index.ts";
import { node, play, say, sleep, testEngine } from "./support.ts";

const sequence = (...children) => node("sequence", {}, ...children);

describe("launching", () => {
  test("an id that is there starts nothing, and a run keeps the definition that it began with", async () => {
    const { engine, log } = testEngine();
    const tree = sequence(say("first"));
    const launches = [engine.launch(tree, {}, { id: "a:1" }), engine.launch(say("second"), {}, { id: "a:1" })];
    tree[2].push(say("added"));
    expect(await Promise.all(launches)).toEqual(["a:1", "a:1"]);
    await engine.settled("a:1");
    await engine.settled(await engine.launch(say("third"), {}, { id: "a:1" }));
    expect(log).toEqual(["first"]);
  });

  test("a URL object is fetched, and text is not", async () => {
    const bodies = {
      "/a.json": JSON.stringify(say("json")),
      "/a.xml": '<say msg="xml"/>',
      "/big": " ".repeat(17 << 20),
    };
    const server = http.createServer(({ url }, response) =>
      response.writeHead(bodies[url] ? 200 : 404).end(bodies[url]),
    );
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close().closeAllConnections());
    const url = (path) => new URL(path, `http://127.0.0.1:${server.address().port}`);
    const { engine, log } = testEngine();
    for (const path of ["a.json", "a.xml"]) await engine.settled(await engine.launch(url(path)));
    await expect(engine.launch(url("a.json").href)).rejects.toThrow("not text");
    await expect(engine.launch(url("gone?secret"))).rejects.toThrow(
      "/gone could not be fetched: the server answered 404",
    );
    await expect(engine.launch(url("big"))).rejects.toMatchObject({ code: "too-large" });
    expect(log).toEqual(["json", "xml"]);
  });

  test("bytes are kept out of fields", async () => {
    await expect(testEngine().engine.launch(say("a"), { image: new Uint8Array(1) })).rejects.toThrow(
      "fields.image holds bytes",
    );
  });

  test("a storage with no blobs must be given some", () => {
    expect(() => createEngine({ storage: { ...memoryStorage(), blobs: undefined } })).toThrow("keeps no blobs");
  });

  test("an engine that is not a worker runs nothing, and sees a worker finish", async () => {
    const storage = memoryStorage();
    const launcher = testEngine({ storage, worker: false });
    const id = await launcher.engine.launch(say("hello"));
    await sleep(20);
    expect((await launcher.engine.get(id)).status).toBe("running");
    const worker = testEngine({ storage });
    expect((await launcher.engine.settled(id)).status).toBe("completed");
    expect([launcher.log, worker.log]).toEqual([[], ["hello"]]);
  });
});

describe("participants", () => {
  test("a name comes before a pattern, and a node's params before the defaults", async () => {
    const { engine } = testEngine();
    engine.register(/^up/g, ({ participant, params }) => ({ [participant]: params }), { params: { a: 1, b: 1 } });
    engine.register("upload", () => ({ upload: new Date(0) }));
    const { fields } = await engine.settled(
      await engine.launch(sequence(node("up1", { b: 2, if: true }), node("up2"), node("upload"))),
    );
    expect(fields).toEqual({ up1: { a: 1, b: 2 }, up2: { a: 1, b: 1 }, upload: "1970-01-01T00:00:00.000Z" });
  });

  test("a participant changes fields only by returning them", async () => {
    const { engine } = testEngine();
    engine.register("assigns", ({ fields }) => [Object.assign(fields, { n: 2 })]);
    engine.register("pushes", ({ fields }) => fields.list.push(1));
    const run = await engine.settled(
      await engine.launch(sequence(node("assigns"), node("pushes")), { n: 1, list: [] }),
    );
    expect(run).toMatchObject({ fields: { n: 1, list: [] }, errors: [{ name: "TypeError" }] });
  });

  test.each([
    ["cancel", ["consume", "cancel 7", "cancelled", "handler"]],
    ["kill", ["consume", "kill 7"]],
  ])("an object hears of a %s", async (operation, expected) => {
    const { engine, log } = testEngine();
    engine.register("job", {
      consume: () => new Promise(() => log.push("consume")),
      async cancel(reason, { fields }) {
        log.push(`${reason} ${fields.n}`);
        await (reason === "kill" ? new Promise(() => {}) : sleep(10));
        log.push("cancelled");
      },
    });
    const id = await engine.launch(node("job", { on_cancel: say("handler") }), { n: 7 });
    await engine[operation](id);
    expect([(await engine.settled(id)).status, log]).toEqual(["cancelled", expected]);
  });

  test("a call is delivered again with its key after a close, once its participant is registered", async () => {
    const storage = memoryStorage();
    const items = [];
    const first = createEngine({ storage }).register("job", (item) => new Promise(() => items.push({ ...item })));
    const id = await first.launch(sequence(node("job"), node("job")));
    await first.close();
    const { engine } = testEngine({ storage });
    const settled = engine.settled(id);
    await sleep(20);
    engine.register("job", (item) => void items.push(item));
    expect((await settled).status).toBe("completed");
    expect([items[0].signal.reason, items.map(({ key }) => key === items[0].key)]).toEqual([
      "close",
      [true, true, false],
    ]);
  });
});

describe("limits on calls", () => {
  test("concurrency bounds a participant's calls across runs, and a cancelled call gives up its place", async () => {
    const opens = [];
    const { engine } = testEngine();
    engine.register("job", () => new Promise((open) => opens.push(open)), { concurrency: 2 });
    const ids = await Promise.all([1, 2, 3, 4].map(() => engine.launch(node("job"))));
    await sleep(20);
    expect(opens).toHaveLength(2);
    await engine.cancel(ids[0]);
    opens[1]();
    await vi.waitFor(() => expect(opens).toHaveLength(4));
  });

  test("a drain commits the reply of the call in flight, and leaves the next call to another engine", async () => {
    const storage = memoryStorage();
    const first = testEngine({ storage });
    const id = await first.engine.register("slow", () => sleep(30)).launch(sequence(node("slow"), say("next")));
    await first.engine.drain();
    const { engine, log } = testEngine({ storage });
    expect([(await engine.settled(id)).status, first.log, log]).toEqual(["completed", [], ["next"]]);
  });
});

describe("tasks", () => {
  const ask = { approved: "boolean", note: "string?", size: ["s", "l"] };

  test("a reply is checked, merged and recorded, once", async () => {
    const { engine, id, status } = await play([node("concurrence", {}, node("user_ana", { ask }), node("user_bo"))], {
      n: 1,
    });
    const [task, ...others] = await engine.tasks.list({ participant: "user_ana" });
    expect([status, others, task.fields, await engine.tasks.get(task.id)]).toEqual(["waiting", [], { n: 1 }, task]);
    await expect(engine.tasks.reply(task.id, { approved: "yes", size: "s" })).rejects.toThrow("must be a boolean");
    await expect(engine.tasks.reply(task.id, { approved: true })).rejects.toThrow('"size" must be one of');
    await expect(engine.tasks.reply(task.id, { approved: true, size: "s", n: 2 })).rejects.toThrow(
      'does not ask for "n"',
    );
    const replies = ["ana", "eve"].map((by) =>
      engine.tasks.reply(task.id, { approved: by === "ana", size: "l" }, { by }),
    );
    await expect(replies[1]).rejects.toThrow("answered by ana");
    await engine.tasks.reply((await engine.tasks.list())[0].id);
    const run = await engine.settled(id);
    expect(run).toMatchObject({ status: "completed", fields: { n: 1, approved: true, size: "l" } });
    expect(run.answers[0]).toMatchObject({ id: task.id, by: "ana", at: expect.closeTo(Date.now(), -5) });
  });

  test("a task may take its questions from its registration, and goes when it is cancelled", async () => {
    const { engine } = testEngine();
    const id = await engine.register("review", tasks, { params: { ask } }).launch(node("review"));
    const [task] = await engine.tasks.list({ run: id });
    expect(task.params).toEqual({ ask });
    await engine.cancel(id);
    await expect(engine.tasks.reply(task.id, {})).rejects.toThrow("no such task");
  });
});

describe("operating", () => {
  test("a paused run starts nothing until it is resumed", async () => {
    const { engine, log } = testEngine();
    const id = await engine.launch(sequence(node("wait", { for: "30ms" }), say("on")));
    await engine.pause(id);
    await sleep(60);
    expect([(await engine.settled(id)).status, log]).toEqual(["paused", []]);
    await engine.resume(id);
    expect([(await engine.settled(id)).status, log]).toEqual(["completed", ["on"]]);
  });

  test("an error is replayed with new fields, once", async () => {
    const { engine, id, errors } = await play([node("error", { msg: "no ${file}", unless: "${fixed}" })], {
      file: "a",
    });
    expect(await engine.errors.list()).toEqual(errors);
    expect(errors).toMatchObject([{ run: id, place: "0.0", message: "no a" }]);
    await engine.replay(errors[0].id, { fixed: true });
    await expect(engine.replay(errors[0].id)).rejects.toThrow("no such error");
    expect(await engine.settled(id)).toMatchObject({ status: "completed", fields: { file: "a", fixed: true } });
  });

  test("a live node is replaced, by its id or its place", async () => {
    const { engine, id, log, errors } = await play([
      node("boom"),
      node("user_a"),
      say("end"),
      node("define", { name: "sub" }, say("sub")),
    ]);
    await engine.reapply(id, errors[0].node, node("sub"));
    await engine.settled(id);
    await expect(engine.reapply(id, "0.2", say("x"))).rejects.toThrow("no live node");
    await engine.reapply(id, "0.1", sequence(node("own"), node("define", { name: "own" }, say("own"))));
    expect([(await engine.settled(id)).status, log]).toEqual(["completed", ["boom", "sub", "own", "end"]]);
  });

  test("clean-up that fails waits for an operator, who may kill the run", async () => {
    const { engine, id } = await play([node("user_a", { on_cancel: "boom" })]);
    await engine.cancel(id);
    expect((await engine.settled(id)).status).toBe("error");
    await engine.kill(id);
    expect(await engine.settled(id)).toMatchObject({ status: "cancelled", errors: [], nodes: [] });
  });

  test("a removed run is killed and gone, and its id is free", async () => {
    const { engine, log } = testEngine();
    const id = await engine.launch(node("hang"));
    await engine.remove(id);
    expect([log, await engine.get(id), await engine.list()]).toEqual([["kill"], undefined, []]);
    await expect(engine.settled(id)).rejects.toThrow("There is no run");
    await expect(engine.pause(id)).rejects.toThrow("There is no run");
    expect((await engine.settled(await engine.launch(say("new"), {}, { id }))).status).toBe("completed");
  });

  test("a far timer is listed, holds no lease, and fires when its time comes", async () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const storage = memoryStorage();
    const { engine } = testEngine({ storage });
    const id = await engine.launch(node("wait", { for: "9w" }));
    const [timer] = await engine.timers.list();
    await (await storage.lease(id))();
    vi.setSystemTime(timer.at);
    expect([timer.purpose, (await engine.settled(id)).status]).toEqual(["wait", "completed"]);
  });

  test("onError tells a subprocess of each unhandled error, but not of its own", async () => {
    const tell = node("define", { name: "tell" }, say("${__error__.message} in ${file}"), node("error"));
    const { log, errors } = await play(
      [tell, node("error", { on_error: "pass" }), node("boom")],
      { file: "a" },
      { onError: "tell" },
    );
    expect([log, errors.length]).toEqual([["boom", "disk full in a"], 2]);
  });

  test("events tell a run's story, and end with the engine", async () => {
    const { engine } = testEngine();
    const events = engine.events();
    await engine.settled(await engine.launch(sequence(say("a"), node("error"))));
    await engine.close();
    const story = [];
    for await (const event of events) story.push(event.status ?? event.type);
    expect(story).toEqual(["launched", "called", "running", "replied", "error", "error"]);
    await expect(engine.get("a")).rejects.toThrow("closed");
  });

  test("a commit that throws is reported, and the run goes on afterwards", async () => {
    const storage = memoryStorage();
    let commits = 0;
    const commit = (...both) => (++commits === 2 ? Promise.reject(new Error("disk full")) : storage.commit(...both));
    const onFault = vi.fn();
    const { status, log } = await play([say("a")], {}, { storage: { ...storage, commit }, onFault });
    expect([status, log, onFault.mock.calls.length]).toEqual(["completed", ["a", "a"], 1]);
  });
});
