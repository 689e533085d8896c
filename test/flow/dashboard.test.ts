// Drives the worked example through `pixmill flow serve`. With SCREENSHOTS=folder it also keeps pictures of the pages.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { chromiumPath } from "../support/browser.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { openBrowser, serveForTest } from "./server.ts";
import { scratchFolder } from "./support.ts";

const MARKUP = '<img src=x onerror="document.title=1"><b id="injected">&amp;</b>';

async function startServer(cwd) {
  const example = (name) => path.resolve("examples/review", name);
  const options = ["--port", "0", "--participants", example("participants.js"), "--definition", example("review.xml")];
  const child = spawn(process.execPath, [path.resolve("dist/cli.js"), "flow", "serve", ...options], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let printed = "";
  child.stdout.on("data", (data) => {
    printed += data;
  });
  await expect.poll(() => printed, { timeout: 60_000 }).toMatch(/token=\S+\n/);
  return { child, url: new URL(/http\S+/.exec(printed)[0]) };
}

test.skipIf(!chromiumPath)("upload, variants, review, a failure replayed, publish", async () => {
  const folder = scratchFolder();
  const [{ child, url }, context] = await Promise.all([
    startServer(folder),
    openBrowser({ viewport: { width: 1200, height: 760 } }),
  ]);
  const page = await context.newPage();
  const press = (name) =>
    page
      .getByRole("button", { name })
      .or(page.getByRole("link", { name, exact: true }))
      .click();
  const status = (name) => page.locator(`h1 .badge.${name}`).waitFor();
  const states = () => page.locator(".node .state").allTextContents();
  async function look(name, colorScheme = "light") {
    expect(await page.locator("#injected, [onerror]").count()).toBe(0);
    if (!process.env.SCREENSHOTS) return;
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
  }

  expect([url.hostname, (await fetch(`${url.origin}/?token=wrong`)).status]).toEqual(["127.0.0.1", 403]);
  await page.goto(url.href);
  expect(page.url()).toBe(`${url.origin}/`);

  await press("Launch");
  const buffer = await fromRgba(photo(900, 600)).jpeg().toBuffer();
  await page.getByLabel("Picture").setInputFiles({ name: "<b id=injected>.jpg", mimeType: "image/jpeg", buffer });
  await page.getByLabel("Fields").fill(JSON.stringify({ caption: MARKUP, [MARKUP]: [MARKUP] }));
  await look("launch");
  await press("Start the run");
  await status("waiting");
  const runUrl = page.url();
  expect(await states()).toEqual(["live", "finished", "finished", "finished", "waiting", "", ""]);
  expect(await page.locator("dd").allTextContents()).toContain(MARKUP);
  await look("run");

  // Another site's form carries the cookie, since cookies do not tell ports apart, and is refused all the same.
  const form = `<form method="post" action="${runUrl}/kill"><button>Go</button></form>`;
  await page.goto(await serveForTest(() => new Response(form, { headers: { "content-type": "text/html" } })));
  await press("Go");
  expect(await page.getByRole("alert").textContent()).toContain("another site");

  await press("Timers");
  await page.getByText("in 7 days").waitFor();
  await press("Tasks");
  await page.getByRole("heading", { name: "Tasks" }).waitFor();
  await look("tasks", "dark");
  await press("Answer");
  await expect
    .poll(() => page.getByAltText("thumbnail").evaluate((image) => image.naturalWidth), { timeout: 30_000 })
    .toBe(300);
  await page.getByLabel("Yes").check();
  await page.getByLabel("note").fill(MARKUP);
  await look("task");
  await press("Send");
  await status("error");
  expect((await states()).slice(4)).toEqual(["finished", "skipped", "failed"]);
  await look("failed", "dark");

  fs.mkdirSync(path.join(folder, "published"));
  await press("Errors");
  await page.getByRole("heading", { name: "Errors" }).waitFor();
  await press("Replay");
  await status("completed");
  const published = fs.readdirSync(path.join(folder, "published")).sort();
  const widths = published.map(async (name) => (await sharp(path.join(folder, "published", name)).metadata()).width);
  expect(await Promise.all(widths)).toEqual([900, 300]);

  await press("Launch");
  await page
    .getByLabel("Or write one")
    .fill(JSON.stringify(["define", { name: MARKUP }, [["user_a", { [MARKUP]: MARKUP }, []]]]));
  await press("Start the run");
  for (const [button, after] of [
    ["Pause", "paused"],
    ["Resume", "waiting"],
    ["Cancel", "cancelled"],
  ]) {
    await press(button);
    await status(after);
  }
  await look("cancelled");
  await press("Runs");
  await page.getByRole("cell", { name: MARKUP }).waitFor();
  await look("runs", "dark");

  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
});
