import { expect, onTestFinished, test, vi } from "vitest";
import { createHandler } from "../../src/flow/http/index.ts";
import { node, say, testEngine } from "./support.ts";

function setUp(options?) {
  const { engine, log } = testEngine();
  const handle = createHandler(engine, {
    authorize: () => "ana",
    basePath: "/flows",
    definitions: { hello: say("${who}") },
    ...options,
  });
  const send = (path, init?) => handle(new Request(`http://localhost/flows${path}`, init));
  const post = (path, body = {}, headers = {}) => send(path, { method: "POST", body: JSON.stringify(body), headers });
  return { engine, log, send, post, get: async (path) => (await send(path)).json() };
}

test("it needs an authorize function, and lets in only a clear yes", async () => {
  expect(() => createHandler(testEngine().engine, {})).toThrow("authorize must be a function");
  for (const verdict of [false, undefined, "", {}]) {
    const { send } = setUp({ authorize: async () => verdict });
    for (const path of ["", "/api/runs", "/api/blobs/a"]) expect((await send(path)).status).toBe(403);
  }
  expect((await setUp({ authorize: () => Response.redirect("http://localhost/login") }).send("")).status).toBe(302);
  const reader = setUp({ authorize: (_, { write }) => !write });
  expect([(await reader.send("/")).status, (await reader.post("/api/runs")).status]).toEqual([200, 403]);
});

test.each([
  [{ "sec-fetch-site": "cross-site" }, 403],
  [{ "sec-fetch-site": "same-site" }, 403],
  [{ origin: "http://localhost:81" }, 403],
  [{ origin: "null" }, 403],
  [{ "sec-fetch-site": "same-origin" }, 201],
  [{ origin: "https://localhost" }, 201],
])("a write with %j gets %i", async (headers, status) => {
  const { post, engine } = setUp();
  expect((await post("/api/runs", { definition: "hello" }, headers)).status).toBe(status);
  expect(await engine.list()).toHaveLength(status === 201 ? 1 : 0);
});

test("it never fetches an address that it is given", async () => {
  const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("fetched"));
  onTestFinished(() => fetch.mockRestore());
  const { post, send } = setUp();
  const address = "http://localhost/flow.json";
  const form = await send("/launch", { method: "POST", body: new URLSearchParams({ definition: address }) });
  expect([(await post("/api/runs", { definition: address })).status, form.status, fetch.mock.calls]).toEqual([
    400,
    400,
    [],
  ]);
});

test("a run is launched, inspected and steered as JSON", async () => {
  const { engine, post, get, send } = setUp();
  const id = "a/b c?é";
  const path = `/api/runs/${encodeURIComponent(id)}`;
  const definition = node(
    "concurrence",
    {},
    node("user_a", { ask: { ok: "boolean" } }),
    node("error", { unless: "${fixed}" }),
    node("wait", { for: "1h" }),
  );
  expect(await (await post("/api/runs", { definition, id })).json()).toEqual({ id });
  await expect.poll(() => get("/api/runs?status=error")).toMatchObject({ runs: [{ id }] });
  const [{ tasks }, { errors }, { timers }] = await Promise.all(
    ["tasks", "errors", "timers"].map((name) => get(`/api/${name}`)),
  );
  const reply = async (answers) => (await post(`/api/tasks/${encodeURIComponent(tasks[0].id)}/reply`, answers)).status;
  expect([await reply({ ok: 1 }), await reply({ ok: true }), await reply({ ok: true })]).toEqual([400, 204, 409]);
  await post(`${path}/pause`);
  await post(`/api/errors/${encodeURIComponent(errors[0].id)}/replay`, { fixed: true });
  await post(`${path}/reapply`, { node: timers[0].node, tree: say("instead") });
  expect((await get(path)).status).toBe("paused");
  await post(`${path}/resume`);
  await engine.settled(id);
  expect(await get(path)).toMatchObject({ status: "completed", fields: { ok: true }, answers: [{ by: "ana" }] });
  expect([(await send(path, { method: "DELETE" })).status, (await send(path)).status]).toEqual([204, 404]);
});

test("runs come in pages", async () => {
  const { post, get } = setUp();
  for (const id of "abc") await post("/api/runs", { definition: "hello", id });
  const first = await get("/api/runs?limit=2");
  const second = await get(`/api/runs?limit=2&after=${first.next}`);
  expect([...first.runs, ...second.runs].map(({ id }) => id).join("")).toBe("cba");
});

test("wrong requests are told why", async () => {
  const { send, post, get } = setUp({ maxBody: 100 });
  expect((await get("/api/runs?limit=x")).error).toContain("limit must be");
  expect((await (await send("/api/runs", { method: "POST", body: "{" })).json()).error).toContain("not valid JSON");
  expect((await post("/api/runs", { definition: "x".repeat(100) })).status).toBe(413);
  expect([(await send("/nowhere")).status, (await send("/tasks/x")).status]).toEqual([404, 404]);
});

test("a blob that could hold a script is only ever downloaded", async () => {
  const { send } = setUp();
  const { __blob__ } = await (await send("/api/blobs", { method: "POST", body: "<svg/>" })).json();
  const response = await send(`/api/blobs/${__blob__}?type=image/svg%2Bxml`);
  expect([response.headers.get("content-type"), await response.text()]).toEqual(["application/octet-stream", "<svg/>"]);
});
