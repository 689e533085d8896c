import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { expect, test } from "vitest";
import { chromiumPath } from "../support/browser.ts";
import { openBrowser, serveForTest } from "./server.ts";

const PAGE = `<!doctype html>
<script type="importmap">{ "imports": { "idb": "/node_modules/idb/build/index.js" } }</script>
<script type="module">
  import { createEngine } from "/dist/flow.js";
  import { indexedDbStorage } from "/dist/flow-indexeddb.js";
  const engine = createEngine({ storage: indexedDbStorage() });
  engine.register("count", async ({ fields, key }) => {
    await window.called(key, fields.n);
    return { n: fields.n + 1, text: await (await engine.blobs.get(fields.file)).text() };
  });
  window.engine = engine;
  window.launch = async (id) =>
    engine.launch(["iterator", { times: 6 }, [["count", {}, []]]], { n: 0, file: await engine.blobs.put(new Blob(["kept"])) }, { id });
</script>`;

/** The call with `n` at 3 hangs the first time that each run makes it. */
async function setUp() {
  const app = new Hono().get("/", (c) => c.html(PAGE)).use(serveStatic({ root: "." }));
  const [origin, context] = await Promise.all([serveForTest(app.fetch), openBrowser()]);
  const calls = [];
  async function openTab(tab) {
    const page = await context.newPage();
    await page.exposeFunction("called", (key, n) => {
      const isRepeat = calls.some((call) => call.key === key);
      calls.push({ tab, key, n });
      if (n === 3 && !isRepeat) return new Promise(() => {});
    });
    await page.goto(origin);
    return page;
  }
  return { calls, openTab, reached: (count) => expect.poll(() => calls.length, { timeout: 60_000 }).toBe(count) };
}

const finished = { status: "completed", fields: { n: 6, text: "kept" } };

test.skipIf(!chromiumPath)("a page that is reloaded finishes its run, unasked", async () => {
  const { calls, openTab, reached } = await setUp();
  const page = await openTab("only");
  await page.evaluate("launch('run')");
  await reached(4);
  await page.reload();
  await reached(7);
  expect(await page.evaluate("engine.settled('run')")).toMatchObject(finished);
  expect([calls.map(({ n }) => n), calls[4].key]).toEqual([[0, 1, 2, 3, 3, 4, 5], calls[3].key]);
});

test.skipIf(!chromiumPath)("two tabs do not both advance a run, and one takes over when the other closes", async () => {
  const { calls, openTab, reached } = await setUp();
  const tabs = [await openTab(0), await openTab(1)];
  await Promise.all(tabs.map((page) => page.evaluate("launch('run')")));
  await reached(4);
  const holder = calls[0].tab;
  const other = tabs[1 - holder];
  const settled = other.evaluate("engine.settled('run')");
  // Long enough for the other tab to sweep twice.
  await other.waitForTimeout(1200);
  expect(calls.map(({ tab }) => tab)).toEqual(Array(4).fill(holder));
  await tabs[holder].close();
  expect(await settled).toMatchObject(finished);
  expect(calls.slice(4).map(({ tab, n }) => [tab, n])).toEqual([3, 4, 5].map((n) => [1 - holder, n]));
});
