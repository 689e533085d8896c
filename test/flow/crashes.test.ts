// Seeded simulations: whatever happens between load, commit, send and acknowledge, a run ends as it does undisturbed.
import * as fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createEngine, memoryStorage } from "../../src/flow/index.ts";
import { node } from "./support.ts";

const work = (name, attributes?) => node("work", { name, ...attributes });
const definition = node(
  "define",
  {},
  work("first"),
  node("concurrent_iterator", { on: "a, b, c", limit: 2 }, node("variant", { size: "$v:i" })),
  node("concurrence", { count: 1, remaining: "wait" }, node("hang", { on_cancel: work("tidy") }), work("winner")),
  node(
    "concurrence",
    { count: 1, remaining: "forget" },
    node("sequence", {}, node("wait", { for: "1m" }), work("late")),
    node("sequence"),
  ),
  node("sequence", { on_error: "1s: retry * 2, rescue" }, work("try"), node("fail")),
  node("hang", { timeout: "5s", on_error: "pass" }),
  node("unset", { field: "__error__" }),
  node("define", { name: "variant" }, work("${v:size}"), node("wait", { for: "100ms" })),
  node("define", { name: "rescue" }, work("rescued")),
);

const NEVER = new Promise(() => {});
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * An engine that asks `dies()` at every point where it touches the world. From then on nothing that it does has any
 * effect, and its leases are freed, as happens to a dead process.
 */
function mortalEngine({ storage, effects, delay, dies, shareLeases }) {
  const releases = new Set();
  const life = { dead: false };
  const point = async () => {
    await after(delay());
    if (!life.dead && dies()) {
      life.dead = true;
      for (const release of releases) release();
    }
    if (life.dead) await NEVER;
  };
  const between =
    (action) =>
    async (...given) => {
      await point();
      const result = await action(...given);
      await point();
      return result;
    };
  const lease = async (id) => {
    const release = shareLeases ? async () => {} : await storage.lease(id);
    if (release && life.dead) release();
    else if (release) releases.add(release);
    return release && (async () => releases.delete(release) && !life.dead && release());
  };
  const engine = createEngine({
    storage: { ...storage, changes: between(storage.changes), commit: between(storage.commit), lease: between(lease) },
    onFault: (error) => effects.set("fault", String(error)),
  });
  const effect = ({ key, params, fields }) => {
    effects.set(key, params.name);
    return { [params.name]: (fields[params.name] ?? 0) + 1 };
  };
  engine.register("work", between(effect));
  engine.register(
    "fail",
    between(() => Promise.reject(new Error("no"))),
  );
  engine.register("hang", () => NEVER);
  return { engine, life };
}

async function simulate({ engines = 1, delay = () => 0, dies = () => false, shareLeases = false }) {
  const world = { storage: memoryStorage(), effects: new Map(), delay, dies, shareLeases };
  // Whoever launches tries again until it is told that it has, as a bulk launch does.
  let launched = false;
  const start = () => {
    const started = mortalEngine(world);
    if (!launched)
      started.engine.launch(definition, {}, { id: "run" }).then(() => {
        launched = true;
      });
    return started;
  };
  let alive = Array.from({ length: engines }, start);
  for (let second = 0; second < 1000 && (await world.storage.list({}))[0]?.dueAt !== null; second++) {
    await vi.advanceTimersByTimeAsync(1000);
    alive = alive.map((each) => (each.life.dead ? start() : each));
    // Nothing happens while the only thing pending is far off.
    const [{ dueAt } = { dueAt: 0 }] = await world.storage.list({});
    if (dueAt > Date.now() + 3000) vi.setSystemTime(dueAt - 3000);
  }
  const { status, fields, nodes } = await createEngine({ storage: world.storage, worker: false }).get("run");
  for (const { life } of alive) life.dead = true;
  vi.clearAllTimers();
  // Each call has one key, however often it is delivered.
  return { status, fields, nodes, effects: [...world.effects.values()].sort() };
}

const undisturbed = {
  status: "completed",
  fields: { first: 1, a: 1, b: 1, c: 1, winner: 1, try: 3, rescued: 1 },
  nodes: [],
  effects: ["a", "b", "c", "first", "late", "rescued", "tidy", "try", "try", "try", "winner"],
};

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a crash at any one point", async () => {
  let points = 0;
  expect(await simulate({ dies: () => ++points < 0 })).toEqual(undisturbed);
  expect(points).toBeGreaterThan(100);
  for (let fatal = 1; fatal <= points; fatal++) {
    let point = 0;
    expect(await simulate({ dies: () => ++point === fatal }), `point ${fatal}`).toEqual(undisturbed);
  }
});

test.each([
  ["with leases", false],
  ["when every engine believes that it holds the lease, so that deliveries repeat", true],
])("many crashes and reordered deliveries, %s", async (_, shareLeases) => {
  const property = fc.asyncProperty(fc.iterator(fc.noBias(fc.nat(99)), { minLength: Infinity }), async (stream) => {
    const random = () => stream.next().value;
    expect(await simulate({ engines: 3, delay: random, dies: () => random() < 3, shareLeases })).toEqual(undisturbed);
  });
  await fc.assert(property, { seed: 7, numRuns: 15, endOnFailure: true });
});
