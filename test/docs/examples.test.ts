// Runs every JavaScript example in README.md and docs/*.md against the built package.
//
// Each page gets a fresh folder, in which its blocks run in order. The folder holds photo.jpg (1600 x 1200), logo.png
// (200 x 100, with alpha) and photos/ (a.jpg, 1600 x 1200; b.jpg, 600 x 900; c.jpg, 320 x 240). "pixmill" and the
// project's other libraries can be imported. The words after a block's opening fence say what is done with it:
//
//   js               Runs in Node, as a module, in a process of its own. It must end by itself, with status 0.
//   js browser       Is built with Vite and runs in Chromium. The page is the folder's index.html, if a block has
//                    written one, or else has <input type="file" multiple> and <img>. Once the block has run, the
//                    photos are chosen in the file input. It must raise no error.
//   js file=NAME     Is written to NAME, for later blocks to use, and is not run. Any language may have file=NAME.
//   ts, sh, json...  Is left alone.
//
// A comment `// => text` says that the block prints that text; several must come in their order.
// There is no network. A GET from example.com, or a subdomain, gives the folder's file at that path, and any other
// method succeeds. In the browser the page's own origin does the same.
//
// One page: npx vitest run test/docs -t running.md
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { buildWithVite, chromiumPath, launchChromium, serveFolders } from "../support/browser.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { blocksOf } from "./blocks.ts";

const root = path.resolve(import.meta.dirname, "../..");
const PHOTOS = { "a.jpg": [1600, 1200], "b.jpg": [600, 900], "c.jpg": [320, 240] };
const DEFAULT_PAGE = '<input type="file" multiple><img>';

const pages = ["README.md", ...fs.readdirSync(path.join(root, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && fs.existsSync(path.join(root, page)),
);

/** The first text that a block promises and that is not in its output. White space does not count. */
function firstUnprinted(code, output) {
  const squeeze = (text) => stripVTControlCharacters(text).replace(/\s+/g, "");
  let rest = squeeze(output);
  for (const [, promised] of code.matchAll(/\/\/ => (.*)/g)) {
    const at = rest.indexOf(squeeze(promised));
    if (at < 0) return `${promised}, in:\n${output}`;
    rest = rest.slice(at + squeeze(promised).length);
  }
}

function write(folder, name, content) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), content);
}

let scratch = "";
let browser = null;

beforeAll(async () => {
  scratch = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-docs-"));
  fs.symlinkSync(path.join(root, "node_modules"), path.join(scratch, "node_modules"), "junction");
  const start = path.join(scratch, "start");
  for (const [seed, [name, size]] of Object.entries(PHOTOS).entries()) {
    write(
      start,
      `photos/${name}`,
      await fromRgba(photo(...size, { seed }))
        .jpeg({ quality: 90 })
        .toBuffer(),
    );
  }
  fs.copyFileSync(path.join(start, "photos/a.jpg"), path.join(start, "photo.jpg"));
  write(
    start,
    "logo.png",
    await fromRgba(photo(200, 100, { alpha: true }))
      .png()
      .toBuffer(),
  );
  write(start, "package.json", '{ "type": "module" }');
});

afterAll(async () => {
  await browser?.close();
  fs.rmSync(scratch, { recursive: true, force: true });
});

async function runInNode(folder, { code, line }) {
  write(folder, `example-${line}.js`, code);
  const args = ["--import", new URL("offline.js", import.meta.url).href, `example-${line}.js`];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: folder, timeout: 60_000 });
  expect(firstUnprinted(code, stdout + stderr)).toBeUndefined();
}

async function runInBrowser(folder, { code }) {
  const index = path.join(folder, "index.html");
  const written = fs.existsSync(index) ? fs.readFileSync(index, "utf8") : DEFAULT_PAGE;
  write(folder, "example.js", `${code}\nglobalThis.exampleHasRun = true;`);
  fs.writeFileSync(index, `${written}<script type="module" src="./example.js"></script>`);
  const server = await serveFolders([await buildWithVite(folder), folder]);
  fs.writeFileSync(index, written);

  browser ??= await launchChromium();
  const page = await browser.newPage();
  try {
    const printed = [];
    const failed = new Promise((_, reject) => page.on("pageerror", reject));
    page.on("console", (message) => printed.push(message.text()));
    await page.route(
      (url) => url.protocol.startsWith("http") && url.origin !== server.origin,
      async (route) => {
        const { hostname, pathname } = new URL(route.request().url());
        if (!/(^|\.)example\.com$/.test(hostname)) return route.abort();
        await route.fulfill({ response: await route.fetch({ url: server.origin + pathname }) });
      },
    );
    const use = async () => {
      await page.goto(`${server.origin}/index.html`);
      await page.waitForFunction("globalThis.exampleHasRun");
      const photos = Object.keys(PHOTOS).map((name) => path.join(folder, "photos", name));
      for (const input of await page.locator("input[type=file]").all()) {
        await input.setInputFiles((await input.getAttribute("multiple")) === null ? photos[0] : photos);
      }
      await expect.poll(() => firstUnprinted(code, printed.join("\n")), { timeout: 30_000 }).toBeUndefined();
      // Work that prints nothing gives no sign of its end, so it has a moment in which to fail.
      if (!code.includes("// => ")) await page.waitForTimeout(1500);
    };
    await Promise.race([failed, use()]);
  } finally {
    await page.close();
    server.close();
  }
}

test("the docs have examples", () => {
  expect(pages.flatMap(blocksOf).filter(({ isScript }) => isScript)).not.toEqual([]);
});

for (const page of pages) {
  const blocks = blocksOf(page).filter(({ isScript, file }) => isScript || file);
  if (blocks.length === 0) continue;

  describe(page, () => {
    let folder = "";
    beforeAll(() => {
      folder = path.join(scratch, path.basename(page, ".md"));
      fs.cpSync(path.join(scratch, "start"), folder, { recursive: true });
      fs.mkdirSync(path.join(folder, "node_modules"));
      fs.symlinkSync(root, path.join(folder, "node_modules/pixmill"), "junction");
    });

    for (const block of blocks) {
      test.skipIf(block.browser && !block.file && !chromiumPath)(`line ${block.line}`, async () => {
        if (block.file) write(folder, block.file, block.code);
        else await (block.browser ? runInBrowser : runInNode)(folder, block);
      });
    }
  });
}
