// The adapters find their libraries by themselves, however the built package is loaded.
import fs from "node:fs";
import path from "node:path";
import { createServer } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createScratch, root, run } from "../package/install.ts";
import { buildWithVite, chromiumPath, launchChromium, serveFolders } from "../support/browser.ts";
import { findProgram } from "../support/programs.ts";
import { packagedBun, packagedDeno } from "../support/servers.js";
import { card, expectCard, OPAQUE } from "./cards.ts";
import { writeHeic } from "./heif-files.ts";

const PEERS = ["@jsquash/avif", "@jsquash/jxl", "libheif-js"];
const deno = packagedDeno ?? findProgram("deno", "npm ci");
const bun = packagedBun ?? findProgram("bun", "npm ci");
const scratch = createScratch();

/** Takes a HEIC through AVIF and JPEG XL to pixels. */
const MAIN = `
import { createPool, pipeline } from "pixmill";
import { avif } from "pixmill/codecs/avif";
import { heic } from "pixmill/codecs/heic";
import { jxl } from "pixmill/codecs/jxl";

async function convert() {
  const pool = createPool({ workers: 1, codecs: [avif, heic, jxl] });
  let result = { bytes: Uint8Array.of(${writeHeic(card())}) };
  const warnings = [];
  for (const format of ["avif", "jxl", "rgba"]) {
    result = await pipeline().compress({ format, quality: 95, effort: 0 }).run(result.bytes, { pool });
    warnings.push(...result.warnings);
  }
  return { data: [...result.bytes], width: result.width, height: result.height, warnings };
}

globalThis.outcome = JSON.stringify(await convert().catch(({ code, message }) => ({ code, message })));
console.log(globalThis.outcome);`;

function install(name, peers) {
  const app = path.join(scratch, name);
  const copy = (from, to) => fs.cpSync(path.join(root, from), path.join(app, "node_modules", to), { recursive: true });
  for (const part of ["dist", "package.json"]) copy(part, `pixmill/${part}`);
  for (const peer of peers) copy(`node_modules/${peer}`, peer);
  fs.writeFileSync(path.join(app, "package.json"), '{ "type": "module", "dependencies": { "pixmill": "*" } }');
  fs.writeFileSync(path.join(app, "main.js"), MAIN);
  fs.writeFileSync(path.join(app, "index.html"), '<script type="module" src="./main.js"></script>');
  return app;
}

function expectConverted(printed) {
  const { data, ...rest } = JSON.parse(printed);
  expect(rest).toEqual({ width: 64, height: 32, warnings: [] });
  expectCard({ data, ...rest }, OPAQUE, 6);
}

const app = install("app", PEERS);
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

test("Node converts, and then exits", async () => expectConverted(await run(process.execPath, ["main.js"], app)));

test.skipIf(!deno)("Deno converts", async () => {
  expectConverted(await run(deno, ["run", "--allow-read", "--no-prompt", "main.js"], app));
});

test.skipIf(!bun)("Bun converts", async () => expectConverted(await run(bun, ["--no-install", "main.js"], app)));

test("a library that is not installed is named", async () => {
  const printed = await run(process.execPath, ["main.js"], install("bare", []));
  expect(JSON.parse(printed)).toEqual({
    code: "unsupported",
    message: expect.stringMatching(/npm install libheif-js/),
  });
});

describe.skipIf(!chromiumPath)("Chromium converts", () => {
  let browser = null;
  let built = "";

  beforeAll(async () => {
    [browser, built] = await Promise.all([launchChromium(), buildWithVite(app)]);
  });

  afterAll(() => browser?.close());

  async function visit(url) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    await expect.poll(() => page.evaluate(() => globalThis.outcome), { timeout: 100_000 }).toBeDefined();
    return page.evaluate(() => globalThis.outcome);
  }

  async function serve(folder, headers) {
    const server = await serveFolders([folder], headers);
    onTestFinished(server.close);
    return server.origin;
  }

  test("through a Vite build", async () => expectConverted(await visit(`${await serve(built)}/index.html`)));

  test("under Vite's server", async () => {
    const server = await createServer({
      root: app,
      configFile: false,
      logLevel: "error",
      server: { host: "127.0.0.1" },
    });
    onTestFinished(() => server.close());
    await server.listen();
    expectConverted(await visit(server.resolvedUrls.local[0]));
  });

  test("with an import map, from another origin", async () => {
    const cdn = await serve(path.join(app, "node_modules"));
    const imports = Object.fromEntries([
      ["pixmill", `${cdn}/pixmill/dist/index.js`],
      ...["avif", "heic", "jxl"].map((name) => [`pixmill/codecs/${name}`, `${cdn}/pixmill/dist/codecs-${name}.js`]),
      ...PEERS.map((peer) => [`${peer}/`, `${cdn}/${peer}/`]),
    ]);
    const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    fs.writeFileSync(path.join(app, "bare.html"), `${map}<script type="module" src="main.js"></script>`);
    expectConverted(await visit(`${await serve(app)}/bare.html`));
  });

  test("under a content security policy that allows its workers", async () => {
    const policy = { "content-security-policy": "default-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:" };
    expectConverted(await visit(`${await serve(built, policy)}/index.html`));
  });
});
