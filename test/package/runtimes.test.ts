import fs from "node:fs";
import path from "node:path";
import { Miniflare } from "miniflare";
import { build } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { buildWithVite, chromiumPath, launchChromium, serveFolders } from "../support/browser.ts";
import { findProgram } from "../support/programs.ts";
import { createApp, createScratch, pack, root, run } from "./install.ts";

/** The program in npm's package for this platform, which is there even if install scripts did not run. */
function findRuntime(name, scope, within) {
  const packages = path.join(root, "node_modules", scope);
  const files = fs.existsSync(packages)
    ? fs.readdirSync(packages).map((platform) => path.join(packages, platform, within))
    : [];
  return files.find(fs.existsSync) ?? findProgram(name, "npm ci");
}

const deno = findRuntime("deno", "@deno", "deno");
const bun = findRuntime("bun", "@oven", "bin/bun");
const scratch = createScratch();
let app = "";
let inNode = null;
let expected = null;

beforeAll(async () => {
  app = await createApp(scratch, await pack(scratch));
  inNode = JSON.parse(await run(process.execPath, ["server.js"], app));
  expected = inNode.inline;
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const everyWay = () => ({ inWorker: expected, inline: expected, byDefault: expected, workers: 1 });

test("Node runs the main job in a worker and inline, and then exits", () => {
  expect(expected).toMatchObject({ format: "jpeg", width: 1024, height: 1536, warnings: [] });
  expect(expected.tags).toContain("portrait");
  expect(inNode).toEqual(everyWay());
});

test.skipIf(!deno)("Deno gives the same bytes", async () => {
  expect(JSON.parse(await run(deno, ["run", "--allow-read", "--no-prompt", "server.js"], app))).toEqual(everyWay());
});

test.skipIf(!bun)("Bun gives the same bytes", async () => {
  expect(JSON.parse(await run(bun, ["server.js"], app))).toEqual(everyWay());
});

test("the types compile in a strict project that has no others", async () => {
  const tsc = path.join(root, "node_modules/typescript/bin/tsc");
  const settings = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  expect(
    await run(process.execPath, [tsc, ...settings, "typed.mts"], app).catch((error) => error.stdout || error),
  ).toBe("");
});

describe.each([[[]], [["nodejs_compat"]]])("workerd with the flags %j", (compatibilityFlags) => {
  let miniflare = null;
  const post = (route) =>
    miniflare.dispatchFetch(`http://localhost${route}`, {
      method: "POST",
      body: fs.readFileSync(path.join(app, "photo.jpg")),
    });

  beforeAll(async () => {
    // As Wrangler does: one script, resolved under the workerd condition, with each .wasm file a module beside it.
    const outDir = path.join(app, "edge");
    const lib = { entry: "edge.js", formats: ["es"], fileName: "edge" };
    const rolldownOptions = { external: [/\.wasm$/], makeAbsoluteExternalsRelative: false };
    await build({
      root: app,
      configFile: false,
      logLevel: "error",
      resolve: { conditions: ["workerd"] },
      build: { outDir, lib, rolldownOptions },
    });
    const wasm = fs.readFileSync(path.join(app, "node_modules/pixmill/dist/workerd/kernels.wasm"));
    miniflare = new Miniflare({
      modulesRoot: outDir,
      modules: [
        { type: "ESModule", path: path.join(outDir, "edge.js") },
        { type: "CompiledWasm", path: path.join(outDir, "kernels.wasm"), contents: wasm },
      ],
      compatibilityDate: "2026-04-01",
      compatibilityFlags,
      // Or Miniflare would fetch a sample of this object from Cloudflare.
      cf: false,
    });
  });

  afterAll(() => miniflare?.dispose());

  test("gives the same bytes to requests that overlap", async () => {
    const outcomes = await Promise.all([1, 2, 3].map(async () => (await post("/")).json()));
    expect(outcomes).toEqual([expected, expected, expected]);
  });

  test("limits a job to 80 MB", async () => {
    expect(await (await post("/huge")).text()).toContain("the limit is 80 MB");
  });

  test("is not blocked by a job that the runtime dropped", async () => {
    expect(await (await post("/abandon")).text()).toBe("abandoned");
    expect(await (await post("/")).json()).toEqual(expected);
  });
});

describe.skipIf(!chromiumPath)("Chromium", () => {
  let browser = null;

  beforeAll(async () => {
    browser = await launchChromium();
  });

  afterAll(() => browser?.close());

  async function visit(folders, file, headers) {
    const server = await serveFolders(folders, headers);
    const page = await browser.newPage();
    try {
      await page.goto(`${server.origin}/${file}`);
      await expect.poll(() => page.evaluate(() => "outcome" in globalThis), { timeout: 30_000 }).toBe(true);
      return { ...(await page.evaluate(() => globalThis.outcome)), workers: page.workers().length };
    } finally {
      await page.close();
      server.close();
    }
  }

  test("gives the same bytes through a Vite build", async () => {
    expect(await visit([await buildWithVite(app), app], "index.html")).toEqual({ ...expected, workers: 1 });
  });

  test("gives the same bytes with no bundler, from another origin", async () => {
    const cdn = await serveFolders([path.join(app, "node_modules")]);
    const map = JSON.stringify({ imports: { pixmill: `${cdn.origin}/pixmill/dist/index.js` } });
    fs.writeFileSync(
      path.join(app, "bare.html"),
      `<script type="importmap">${map}</script><script type="module" src="page.js"></script>`,
    );
    expect(await visit([app], "bare.html").finally(cdn.close)).toEqual({ ...expected, workers: 1 });
  });

  test("runs inline, and says so, where a content security policy forbids the workers", async () => {
    const policy = { "content-security-policy": "script-src 'self' 'wasm-unsafe-eval'" };
    const { digest, warnings } = await visit([await buildWithVite(app), app], "index.html", policy);
    expect(digest).toBe(expected.digest);
    expect(warnings).toEqual([expect.stringMatching(/could not be started.*calling thread/)]);
  });
});
