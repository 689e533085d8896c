import { expect, onTestFinished, test, vi } from "vitest";
import { memoryStorage } from "../../src/flow/index.ts";
import { collect } from "../support/async.ts";
import { node, testEngine } from "./support.ts";

const DAY = 86_400_000;

function setUp() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const storage = memoryStorage();
  const { engine } = testEngine({ storage });
  const put = (text, id = text) => engine.blobs.put(new Blob([text]), { id });
  engine.register("make", async ({ key, params }) => ({ [params.to]: await put(params.text, key) }));
  return {
    storage,
    engine,
    put,
    run: async (id, tree, fields?) => engine.settled(await engine.launch(tree, fields, { id })),
    pass: (days) => vi.setSystemTime(Date.now() + days * DAY),
    async left() {
      const texts = (await collect(storage.blobs.list())).map(async ({ id }) => (await storage.blobs.read(id)).text());
      return { runs: (await engine.list()).map(({ id }) => id).sort(), blobs: (await Promise.all(texts)).sort() };
    },
  };
}

const make = (text, to = "image") => node("make", { text, to });

test("old finished runs go with their blobs, replaced ones too, and all other runs stay", async () => {
  const { engine, put, run, pass, left } = setUp();
  await run("completed", node("sequence", {}, make("draft"), make("final")), { image: await put("original") });
  await run("cancelled", node("terminate"), { nested: [{ image: await put("nested") }] });
  await run("failed", node("sequence", {}, make("half"), node("boom")));
  await run("waiting", node("user_a"), { image: await put("held") });
  pass(8);
  await run("recent", make("recent"));
  expect(await engine.prune({ olderThan: "7d" })).toEqual({ runs: 2, blobs: 4 });
  expect(await left()).toEqual({ runs: ["failed", "recent", "waiting"], blobs: ["half", "held", "recent"] });
});

test("a blob stays while any run that stays refers to it, and goes with the last", async () => {
  const { engine, put, run, pass, left } = setUp();
  const { fields } = await run("first", make("output", "output"), { logo: await put("logo") });
  const { tasks } = await run("second", node("user_a", { logo: fields.logo }), { text: JSON.stringify(fields.output) });
  pass(8);
  expect(await engine.prune({ olderThan: "7d" })).toEqual({ runs: 1, blobs: 0 });
  await engine.tasks.reply(tasks[0].id);
  pass(8);
  await engine.prune({ olderThan: "7d" });
  expect(await left()).toEqual({ runs: [], blobs: [] });
});

test("a blob that was just put is safe, even under the id of an old run's", async () => {
  const { engine, put, run, pass, left } = setUp();
  await run("old", node("sequence"), { image: await put("old", "same") });
  pass(8);
  await Promise.all([put("again", "same"), put("new")]);
  await engine.prune({ olderThan: "0s", orphans: true });
  expect(await left()).toEqual({ runs: ["old"], blobs: ["again", "new"] });
});

test("a run that is launched during a prune keeps its blobs", async () => {
  const { storage, engine, put, run, pass, left } = setUp();
  const image = await put("shared");
  await run("old", node("sequence"), { image });
  await run("live", node("user_a"));
  pass(8);
  const { changes } = storage;
  storage.changes = async (id, since) => {
    if (id === "live") await run("late", node("user_a"), { image });
    return changes(id, since);
  };
  await engine.prune({ olderThan: "7d" });
  expect(await left()).toEqual({ runs: ["late", "live"], blobs: ["shared"] });
});

test("blobs that no run refers to go only when asked, and never those of a call in flight or a registration", async () => {
  const { engine, put, run, pass, left } = setUp();
  engine.register("stamp", () => {}, { params: { logo: await put("logo") } });
  await run("stamped", node("stamp"));
  await new Promise((stored) => {
    engine.register("stuck", ({ key }) => new Promise(() => put("unanswered", key).then(stored)));
    engine.launch(node("stuck"), {}, { id: "stuck" });
  });
  await put("orphan");
  pass(8);
  await engine.prune({ olderThan: "7d" });
  expect((await left()).blobs).toEqual(["logo", "orphan", "unanswered"]);
  await engine.prune({ olderThan: "7d", orphans: true });
  expect(await left()).toEqual({ runs: ["stuck"], blobs: ["logo", "unanswered"] });
});

test("a prune that fails removes no run, so the next one still finds the blobs", async () => {
  const { storage, engine, put, run, pass, left } = setUp();
  await run("old", node("sequence"), { image: await put("image") });
  pass(8);
  vi.spyOn(storage.blobs, "delete").mockRejectedValueOnce(new Error("offline"));
  await expect(engine.prune({ olderThan: "7d" })).rejects.toThrow("offline");
  await engine.prune({ olderThan: "7d" });
  expect(await left()).toEqual({ runs: [], blobs: [] });
});

test.each([undefined, {}, { olderThan: "30" }, { olderThan: 30 }])("%j is refused", (options) =>
  expect(setUp().engine.prune(options)).rejects.toMatchObject({ code: "invalid-option" }),
);
