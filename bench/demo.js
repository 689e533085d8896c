// Gives the built demo 200 photos of 12 MP in Chromium, and measures its main thread's tasks and its memory.
//
//   npm run build:demo && node bench/demo.js [photos]
//
// The photos are generated, or with PIXMILL_CORPUS=folder made from the folder's photos/. Meanwhile a visitor
// walks down the list, and at the end downloads the zip. Memory is resident size, as `ps` gives it.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright";
import sharp from "sharp";
import { preview } from "vite";
import { deadLeaves } from "./support/drawings.js";

const PHOTOS = Number(process.argv[2] ?? 200);
const DISTINCT_PHOTOS = 8;
const SIZE = { width: 4000, height: 3000 };
const LONG_TASK_MS = 50;
const SAMPLE_MS = 250;
const SAMPLES_A_KEY_PRESS = 12;
const PARTS = 5;

async function originals() {
  if (process.env.PIXMILL_CORPUS) {
    const folder = path.join(process.env.PIXMILL_CORPUS, "photos");
    const names = fs.readdirSync(folder).slice(0, DISTINCT_PHOTOS);
    return names.map((name) => sharp(path.join(folder, name)).resize(SIZE));
  }
  const noise = { type: "gaussian", mean: 128, sigma: 6 };
  const grain = await sharp({ create: { ...SIZE, channels: 3, noise } })
    .raw()
    .toBuffer();
  const layer = { input: grain, raw: { ...SIZE, channels: 3 }, blend: "overlay" };
  const leaves = await Promise.all(Array.from({ length: DISTINCT_PHOTOS }, (_, i) => deadLeaves(640, 480, i + 1)));
  return leaves.map((picture) => sharp(picture).resize(SIZE).composite([layer]));
}

async function writePhotos(folder) {
  const files = await Promise.all((await originals()).map((image) => image.jpeg({ quality: 92 }).toBuffer()));
  for (let i = 0; i < PHOTOS; i++) {
    const file = path.join(folder, `${i}.jpg`);
    if (i < files.length) fs.writeFileSync(file, files[i]);
    else fs.linkSync(path.join(folder, `${i % files.length}.jpg`), file);
  }
}

/** In MB: the page's process, which holds its workers, and the browser's own, which holds the finished files. */
async function memory(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const largest = (kind) => {
    const ids = processInfo.filter(({ type }) => type === kind).map(({ id }) => id);
    const sizes = execFileSync("ps", ["-o", "rss=", "-p", ids.join()], { encoding: "utf8" });
    return Math.round(Math.max(...sizes.trim().split(/\s+/)) / 1024);
  };
  return { page: largest("renderer"), browser: largest("browser") };
}

/** Each task's time in ms, by the clock and on the processor. On a busy machine the first includes waiting for a core. */
function mainThreadTasks(trace) {
  const { traceEvents } = JSON.parse(trace);
  const { pid, tid } = traceEvents.find(({ name }) => name === "UpdateLayer" || name === "ScheduleStyleRecalculation");
  const tasks = traceEvents.filter((event) => event.name === "RunTask" && event.pid === pid && event.tid === tid);
  return tasks.map(({ dur = 0, tdur = 0 }) => ({ clock: dur / 1000, processor: tdur / 1000 }));
}

async function measure(browser, url, folder) {
  const session = await browser.newBrowserCDPSession();
  const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
  // Playwright's locators run a large script in the page, which would count among its tasks.
  const direct = await page.context().newCDPSession(page);
  const evaluate = async (expression) => (await direct.send("Runtime.evaluate", { expression })).result.value;
  await page.goto(url);
  await page.locator(".print img").nth(2).waitFor();
  const empty = await memory(session);

  await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  const start = performance.now();
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "drop"]) await direct.send("Input.dispatchDragEvent", { type, x: 99, y: 99, data });
  const samples = [];
  for (let done = 0; done < PHOTOS;) {
    await sleep(SAMPLE_MS);
    done = (await evaluate("document.querySelector('progress')?.value")) ?? 0;
    samples.push({ done, ...(await memory(session)) });
    if (samples.length % SAMPLES_A_KEY_PRESS === 0) await page.keyboard.press("PageDown");
  }
  const seconds = (performance.now() - start) / 1000;
  const summary = await evaluate("document.querySelector('.batch-bar').innerText");
  await evaluate("document.querySelector('.batch-bar .primary').focus()");
  const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  await download.path();
  return { empty, samples, seconds, summary, tasks: mainThreadTasks(await browser.stopTracing()) };
}

function report({ empty, samples, seconds, summary, tasks }) {
  console.log(`${summary.split(/\n+/).slice(0, 2).join(", ")}, in ${seconds.toFixed(1)} s`);
  for (const by of ["clock", "processor"]) {
    const times = tasks.map((task) => task[by]).sort((a, b) => b - a);
    const over = times.filter((ms) => ms > LONG_TASK_MS).length;
    console.log(
      `By the ${by}: longest task ${times[0].toFixed(1)} ms, ${over} of ${times.length} over ${LONG_TASK_MS}`,
    );
  }
  const partOf = ({ done }) => Math.max(Math.ceil((done * PARTS) / PHOTOS), 1);
  const rows = Array.from({ length: PARTS }, (_, i) => {
    const peak = (key) =>
      Math.max(...samples.filter((sample) => partOf(sample) === i + 1).map((sample) => sample[key]));
    return [`up to photo ${Math.round(((i + 1) * PHOTOS) / PARTS)}`, { page: peak("page"), browser: peak("browser") }];
  });
  console.log("Peak memory of each process, in MB:");
  console.table({ empty, ...Object.fromEntries(rows) });
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-demo-"));
const server = await preview({ root: "demo", preview: { host: "127.0.0.1", port: 0 } });
const browser = await chromium.launch({ executablePath: ["/usr/bin/chromium"].find(fs.existsSync) });
try {
  await writePhotos(folder);
  report(await measure(browser, server.resolvedUrls.local[0], folder));
} finally {
  await browser.close();
  await server.close();
  fs.rmSync(folder, { recursive: true });
}
