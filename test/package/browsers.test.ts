// The installed package in real browsers, through each bundler and under content security policies.
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { chromiumPath, serveFolders } from "../support/browser.ts";
import { findProgram } from "../support/programs.ts";
import { createApp, createScratch, pack, run } from "./install.ts";
import { openInChromium, openInFirefox, startTour } from "./tour.ts";

const firefoxPath = findProgram("firefox-esr", "apt-get install firefox-esr");
const scratch = createScratch();
let app = "";
let expected = null;

/** Each makes page.js and own-page.js in a folder, with no setting that is for pixmill's sake. */
const BUNDLERS = {
  async Vite(outDir) {
    const rolldownOptions = { input: ["page.js", "own-page.js"], output: { entryFileNames: "[name].js" } };
    await vite.build({ root: app, configFile: false, logLevel: "error", build: { outDir, rolldownOptions } });
  },
  async webpack(folder) {
    const entry = { page: "./page.js", "own-page": "./own-page.js" };
    const settings = { context: app, mode: "production", entry, output: { path: folder, publicPath: "/" } };
    const stats = await promisify(webpack)({ ...settings, performance: false });
    expect(stats.toString("errors-warnings")).toMatch(/^(webpack .*compiled successfully.*)?$/);
  },
  async esbuild(outdir) {
    const entryPoints = ["page.js", "own-page.js", "own-worker.js"];
    const settings = { absWorkingDir: app, entryPoints, outdir, bundle: true, minify: true, format: "esm" };
    expect((await esbuild.build(settings)).warnings).toEqual([]);
  },
};

beforeAll(async () => {
  app = await createApp(scratch, await pack(scratch));
  expected = JSON.parse(await run(process.execPath, ["server.js"], app)).inline;
  for (const [name, bundle] of Object.entries(BUNDLERS)) await bundle(path.join(scratch, name));
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

const NONCE = "dGVzdA";
const NO_WORKERS = "default-src 'none'; connect-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'none'";
const STRICT = `script-src 'nonce-${NONCE}' 'strict-dynamic' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'`;

describe.each([
  ["Chromium", chromiumPath, openInChromium],
  ["Firefox", firefoxPath, (url) => openInFirefox(url, firefoxPath, scratch)],
])("%s", (_, program, open) => {
  const check = test.skipIf(!program);
  let tour = null;

  beforeAll(async () => {
    if (program) tour = await startTour(open);
  });

  afterAll(() => tour?.close());

  /** A job that had to run without its worker says so in `warnings`. */
  async function visit({ bundler, script = "page.js", policy, head = "" }) {
    const html = `<!doctype html>${head}<script type="module" nonce="${NONCE}" src="${script}"></script>`;
    fs.writeFileSync(path.join(app, "visit.html"), html);
    const folders = bundler ? [path.join(scratch, bundler), app] : [app];
    const server = await serveFolders(folders, policy && { "content-security-policy": policy });
    onTestFinished(server.close);
    return tour.visit(`${server.origin}/visit.html`);
  }

  check.each(Object.keys(BUNDLERS))("gives the same bytes through %s", async (bundler) => {
    expect(await visit({ bundler })).toEqual(expected);
  });

  check("gives the same bytes with no bundler, from another origin", async () => {
    const cdn = await serveFolders([path.join(app, "node_modules")]);
    onTestFinished(cdn.close);
    const map = JSON.stringify({ imports: { pixmill: `${cdn.origin}/pixmill/dist/index.js` } });
    expect(await visit({ head: `<script type="importmap">${map}</script>` })).toEqual(expected);
  });

  check.each([STRICT, NO_WORKERS.replace(/'none'$/, "blob:")])("gives the same bytes under %s", async (policy) => {
    expect(await visit({ bundler: "Vite", policy })).toEqual(expected);
  });

  check.each(Object.keys(BUNDLERS))("a worker file from %s needs no blob: in the policy", async (bundler) => {
    const policy = NO_WORKERS.replace(/'none'$/, "'self'");
    expect(await visit({ bundler, script: "own-page.js", policy })).toEqual(expected);
  });

  check.each([NO_WORKERS, `${STRICT}; require-trusted-types-for 'script'`])(
    "runs inline, and says so, under %s",
    async (policy) => {
      const warnings = [expect.stringMatching(/could not be started.*calling thread/)];
      expect(await visit({ bundler: "Vite", policy })).toEqual({ ...expected, warnings });
    },
  );

  check("says what to allow where WebAssembly is forbidden", async () => {
    expect(await visit({ bundler: "Vite", policy: "script-src 'self'; worker-src blob:" })).toEqual({
      code: "unsupported",
      message: expect.stringContaining("'wasm-unsafe-eval'"),
    });
  });
});
