import { describe, expect, test } from "vitest";
import { memoryStorage } from "../../src/flow/index.ts";
import { allWrites, applyWrites } from "../../src/flow/interpreter/state.ts";
import { step } from "../../src/flow/interpreter/step.ts";
import { node, play, say, sleep, testEngine } from "./support.ts";

const set = (values) => node("set", values);
const sequence = (...children) => node("sequence", {}, ...children);
const later = (...children) => sequence(node("wait", { for: "20ms" }), ...children);
const [boom, hang] = [node("boom"), node("hang")];

test("a step changes nothing, and gives the same result each time", () => {
  const world = { now: 5, participant: () => ({ kind: "call", params: {} }) };
  const state = new Map();
  const tree = sequence(node("a", { timeout: "1s" }), node("b"));
  const first = step(state, [{ type: "launch", tree, fields: { o: { n: 1 } } }], world);
  expect([state.size, first.commands.map(({ type }) => type).sort()]).toEqual([0, ["call", "set-timer"]]);
  applyWrites(state, first.writes);
  const before = structuredClone(allWrites(state));
  const reply = { type: "reply", key: first.commands.find(({ type }) => type === "call").key, fields: { o: { n: 2 } } };
  expect(step(state, [reply], world).writes).toEqual(step(state, [reply, reply], world).writes);
  expect(allWrites(state)).toEqual(before);
});

describe("fields and variables", () => {
  test("set makes the objects on its path, and destroys nothing on it", async () => {
    const { fields, errors } = await play(
      [set({ "a.b.${name}": 1 }), set({ "list.-1": "z" }), node("unset", { "list.0": null }), set({ "name.x": 1 })],
      { name: "cat.png", list: ["x", "y"] },
    );
    expect(fields).toEqual({ a: { b: { "cat.png": 1 } }, name: "cat.png", list: ["z"] });
    expect(errors[0].message).toBe("name.x cannot be set, because name is a string.");
  });

  test("no path reaches a prototype", async () => {
    const { fields } = await play([set({ "__proto__.bad": 1 }), set({ "constructor.prototype.bad": 1 })]);
    expect([{}.bad, fields.bad, fields.constructor]).toEqual([undefined, undefined, { prototype: { bad: 1 } }]);
  });

  test("a subprocess reads its caller's variables, writes its own, and reaches the root with a slash", async () => {
    const inner = [say("${v:a}"), set({ "v:a": "inner", "v:/b": "root" }), say("${v:a} ${v:/a}")];
    const { log } = await play([
      set({ "v:a": "outer" }),
      node("sub"),
      say("${v:a} ${v:b}"),
      node("define", { sub: null }, ...inner),
    ]);
    expect(log).toEqual(["outer", "inner outer", "outer root"]);
  });

  test("iterators nest, and a concurrent one keeps each branch's variables to itself", async () => {
    const inner = node("iterator", { on: "x, y", to_var: "b" }, say("${v:a}${v:b}"));
    const { log } = await play([
      node("concurrent_iterator", { on: [1, 2], to_var: "a", limit: 1 }, inner),
      say("[${v:a}${v:b}]"),
    ]);
    expect(log).toEqual(["1x", "1y", "2x", "2y", "[]"]);
  });
});

describe("concurrence", () => {
  test("the merge keeps changes to different parts of one field, and unsets", async () => {
    const branches = [
      later(set({ "out.a": 1, whole: { a: 1 } })),
      set({ "out.b": 2, whole: { b: 2 } }),
      node("unset", { field: "old" }),
    ];
    const { fields } = await play(
      [node("concurrence", {}, node("concurrence", {}, ...branches), set({ "out.c": 3 }))],
      { old: 1 },
    );
    expect(fields).toEqual({ out: { a: 1, b: 2, c: 3 }, whole: { b: 2 } });
  });

  test("stack lists the branches as they reply", async () => {
    const { fields } = await play([node("concurrence", { merge_type: "stack" }, later(set({ r: 1 })), set({ r: 2 }))], {
      id: 7,
    });
    expect(fields).toEqual({
      stack: [
        { id: 7, r: 2 },
        { id: 7, r: 1 },
      ],
    });
  });

  test("remaining wait awaits the clean-up, and merges none of it", async () => {
    const loser = node("hang", { on_cancel: later(say("tidy"), set({ tidied: true })) });
    const { log, fields } = await play([
      node("concurrence", { count: 1, remaining: "wait" }, loser, set({ a: 1 })),
      say("after"),
    ]);
    expect([log, fields]).toEqual([["cancel", "tidy", "after"], { a: 1 }]);
  });

  test("forgotten branches keep what they saw, and those held back by limit still run", async () => {
    const each = node(
      "concurrent_iterator",
      { on: "a,b,c", limit: 1, count: 1, remaining: "forget" },
      later(say("${v:i}${x}${v:y}")),
    );
    const { log, status, nodes } = await play([set({ "v:y": 1 }), each, set({ x: 2, "v:y": 2 })], { x: 1 });
    expect([log, status, nodes]).toEqual([["a11", "b11", "c11"], "completed", []]);
  });

  test("limit bounds the branches in flight", async () => {
    const { engine } = testEngine();
    const seen = [];
    let running = 0;
    engine.register("work", async () => {
      seen.push(++running);
      await sleep(1);
      running--;
    });
    await engine.settled(await engine.launch(node("concurrent_iterator", { times: 20, limit: 3 }, node("work"))));
    expect([seen.length, Math.max(...seen)]).toEqual([20, 3]);
  });

  test("count 0 waits for nothing, and a count past the branches waits for all", async () => {
    const { log } = await play([
      node("concurrence", { count: 0 }, later(say("never"))),
      node("concurrence", { count: 9 }, later(say("a"))),
    ]);
    expect(log).toEqual(["a"]);
  });
});

describe("errors and cancellation", () => {
  test("a handled error cancels the block inside out, but for the guarded node's own on_cancel", async () => {
    const inner = node(
      "sequence",
      { on_cancel: say("outer") },
      node("hang", { on_cancel: later(say("inner"), set({ at: "tidy" })) }),
    );
    const guard = { on_error: say("${__error__.message} at ${at}"), on_cancel: say("never") };
    const { log } = await play([
      node("concurrence", guard, inner, sequence(set({ at: "upload" }), boom)),
      say("after"),
    ]);
    expect(log).toEqual(["boom", "cancel", "inner", "outer", "disk full at upload", "after"]);
  });

  test("a list of retries is used up in turn, and waits", async () => {
    const start = Date.now();
    const { log, status } = await play([node("boom", { on_error: "10ms: retry, 20ms: retry * 2, pass" })]);
    expect([log.length, status]).toEqual([4, "completed"]);
    expect(Date.now() - start).toBeGreaterThanOrEqual(50);
  });

  test("patterns match the code too, and each pair counts its own retries", async () => {
    const on_error = [
      ["/timeout/", "pass"],
      ["ENOSPC", "retry * 1"],
      [null, say("gave up")],
    ];
    expect((await play([node("boom", { on_error })])).log).toEqual(["boom", "boom", "gave up"]);
  });

  test("each try has its own timeout", async () => {
    const { log, errors } = await play([node("hang", { timeout: "10ms", on_error: "retry * 1" })]);
    expect([log, errors.map(({ code }) => code)]).toEqual([["timeout", "timeout"], ["timeout"]]);
  });

  test("a block that times out is cleaned up before it fails", async () => {
    const block = node(
      "sequence",
      { timeout: "10ms", on_error: say("${__error__.code}") },
      node("user_a", { on_cancel: say("tidy") }),
    );
    expect(await play([block])).toMatchObject({ log: ["tidy", "timeout"], tasks: [], status: "completed" });
  });

  test("clean-up that fails does not hold up the handler", async () => {
    const { log, status } = await play([
      node("sequence", { on_error: say("handled") }, node("error", { on_cancel: "boom" })),
    ]);
    expect([log, status]).toEqual([["boom", "handled"], "completed"]);
  });

  test("terminate cancels the other branches and runs their handlers", async () => {
    const { log, status } = await play([
      node("concurrence", {}, node("hang", { on_cancel: sequence(node("terminate"), say("tidy")) }), node("terminate")),
    ]);
    expect([log, status]).toEqual([["cancel", "tidy"], "cancelled"]);
  });

  test("a call that is cancelled by a sibling's error has been made first", async () => {
    expect((await play([node("concurrence", { on_error: "pass" }, hang, node("error"))])).log).toEqual(["cancel"]);
  });
});

describe("limits", () => {
  test("runaway recursion fails, and can be cancelled", async () => {
    const { engine, id, errors } = await play([node("define", { name: "again" }, node("again")), node("again")]);
    expect(errors).toMatchObject([{ code: "too-large", message: expect.stringContaining("1000 deep") }]);
    await engine.cancel(id);
    expect((await engine.settled(id)).status).toBe("cancelled");
  });

  test.each([{ x: "${x}${x}" }, { x: ["$x", "$x"] }, { x: ["$x"] }])(
    "a field that grows without end fails: %j",
    async (growth) => {
      const { errors } = await play([node("iterator", { times: 1e9 }, set(growth))], { x: "x" });
      expect(errors).toMatchObject([{ code: "too-large" }]);
    },
  );

  test.each(["error", "boom"])("an endless loop of %s starves neither timers nor other runs", async (name) => {
    const { engine } = testEngine();
    const endless = await engine.launch(node(name, { on_error: "retry" }));
    expect((await engine.settled(await engine.launch(later()))).status).toBe("completed");
    await engine.kill(endless);
    expect((await engine.settled(endless)).status).toBe("cancelled");
  });

  const list = (size) => Array.from({ length: size }, (_, i) => `photo-${i}.jpg`);
  test.each([
    ["sequence", (size) => sequence(...Array(size).fill(say("x")))],
    ["iterator", () => node("iterator", { on_field: "list", to_field: "file" }, say("$file"))],
    [
      "fan-out",
      () =>
        node(
          "concurrent_iterator",
          { on_field: "list", to_field: "file", limit: 5 },
          say("$file"),
          set({ "out.${v:ii}": 1 }),
        ),
    ],
  ])("the bytes written for a step of a %s do not grow with the run", async (_, definition) => {
    const bytesAStep = async (size) => {
      const storage = memoryStorage();
      let bytes = 0;
      const commit = (summary, change) => {
        bytes += JSON.stringify(change).length;
        return storage.commit(summary, change);
      };
      const { log } = await play([definition(size)], { list: list(size) }, { storage: { ...storage, commit } });
      expect(log).toHaveLength(size);
      return bytes / size;
    };
    expect(await bytesAStep(5000)).toBeLessThan(1.5 * (await bytesAStep(500)));
  });

  test("a long run's log is written afresh, and another engine reads the same from it", async () => {
    const storage = memoryStorage();
    const { engine, id } = await play(
      [node("iterator", { times: 6000, to_field: "n" }, say("x")), node("user_a")],
      {},
      { storage },
    );
    const { summary, changes } = await storage.changes(id, 0);
    expect(changes.length).toBeLessThan(summary.revision / 1.2);
    expect(await testEngine({ storage }).engine.get(id)).toEqual(await engine.get(id));
  });
});
