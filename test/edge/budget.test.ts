import { expect, test, vi } from "vitest";
import { createHandler } from "../../src/edge/index.ts";
import { createPool } from "../../src/index.ts";
import { Admission, Ticket } from "../../src/pool/admission.ts";
import { Scope } from "../../src/scheduler/scope.ts";
import { latch, metered, never, rest } from "../support/async.ts";
import { ask, jpeg } from "./support.ts";

/** A function is called for three requests at a time, whatever the memory. */
const CALLS = 3;
const newPool = (memory = 6 * 2 ** 20) => createPool({ workers: 0, memory });
const many = (count, start) => Array.from({ length: count }, start);
const statusesOf = async (responses) => (await Promise.all(responses)).map(({ status }) => status);

test("requests wait in a short queue, past which they get 503, even from a handler made for each", async () => {
  const { opened, open } = latch();
  const [source, meter] = metered(() => opened.then(() => jpeg));
  const pool = newPool();
  const get = () => ask(createHandler({ source, pool, queue: 2 }), "/a?w=8");
  const accepted = many(CALLS + 2, get);
  const refused = await get();
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
  open();
  expect(await statusesOf(accepted)).toEqual(many(CALLS + 2, () => 200));
  expect(meter).toMatchObject({ most: CALLS, calls: CALLS + 2 });
});

test("a gallery's worth of requests is served under the defaults", async () => {
  const handler = createHandler({ source: async () => jpeg });
  expect(await statusesOf(many(60, () => ask(handler, "/a?w=8")))).toEqual(many(60, () => 200));
});

test("a source's stream is not read until there is room for it", async () => {
  const { opened, open } = latch();
  let reading = 0;
  const pull = async (stream) => {
    reading++;
    await opened;
    stream.enqueue(jpeg);
    stream.close();
  };
  const headers = { "content-length": jpeg.length };
  const source = () => new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers });
  const handler = createHandler({ source, pool: newPool(jpeg.length * 4) });
  const responses = many(8, () => ask(handler, "/a?w=8"));
  await rest();
  expect(reading).toBe(2);
  open();
  expect(await statusesOf(responses)).toEqual(many(8, () => 200));
});

test("an upload that announces much and stalls holds up no one, and gets 408", async () => {
  const pool = newPool();
  const init = { method: "POST", body: new ReadableStream(), headers: { "content-length": 30e6 } };
  const controller = new AbortController();
  const handler = createHandler({ source: () => jpeg, pool, queue: 0 });
  const stalled = ask(handler, "/", { ...init, signal: controller.signal });
  await rest();
  expect((await ask(handler, "/a?w=8")).status).toBe(200);
  controller.abort();
  await stalled;
  const late = await ask(createHandler({ pool, timeout: 20 }), "/", { ...init, body: new ReadableStream() });
  expect(late.status).toBe(408);
});

test.each([
  ["calling the source", never],
  ["reading", () => new Response(new ReadableStream(), { headers: { "content-length": 2 ** 20 } })],
  ["working", () => jpeg],
])("requests that are cancelled while %s, or in the queue, give everything back", async (_, source) => {
  const pool = newPool();
  const onError = vi.fn();
  const controller = new AbortController();
  const slow = "/a?w=4000&enlarge&blur=9&format=webp";
  const cancelled = many(8, () => ask(createHandler({ source, pool, onError }), slow, { signal: controller.signal }));
  await rest(() => pool.stats().running > 0);
  controller.abort();
  expect(await statusesOf(cancelled)).toEqual(many(8, () => 499));
  expect(onError).not.toHaveBeenCalled();

  const unqueued = createHandler({ source: () => jpeg, pool, queue: 0 });
  expect(await statusesOf(many(CALLS, () => ask(unqueued, "/a?w=8")))).toEqual(many(CALLS, () => 200));
  expect(pool.stats()).toMatchObject({ memory: 0, running: 0, waiting: 0 });
});

test("a request whose time runs out in the queue gets 503", async () => {
  const pool = newPool();
  const controller = new AbortController();
  const ahead = many(CALLS, () => ask(createHandler({ source: never, pool }), "/a", { signal: controller.signal }));
  expect((await ask(createHandler({ source: never, pool, timeout: 20 }), "/a")).status).toBe(503);
  controller.abort();
  await Promise.all(ahead);
});

test("a ticket whose lease ends while it waits takes nothing when its turn comes", async () => {
  const admission = new Admission(100, 1);
  const [running, forLane, forInput] = many(3, () => new Ticket(admission, new Scope()));
  for (const ticket of [running, forLane]) ticket.admit(20, true);
  running.takeLane(20);
  const turns = [forLane.takeLane(20), forInput.admit(40, true)];
  for (const ticket of [forInput, forLane, running]) ticket.close();
  await Promise.all(turns);
  expect(admission).toMatchObject({ inputBytes: 0, planBytes: 0, lanesInUse: 0, admitted: { size: 0 } });
});
