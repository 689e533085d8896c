// Runs the scripts of docs/buckets.md on a real S3 server, behind a proxy that throttles and fails.
// For a bucket of several pages: OBJECTS=2500 npx vitest run test/flow/buckets
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { directoryStorage } from "../../src/flow/storage/directory/index.ts";
import { s3Bucket } from "../../src/flow/storage/s3/index.ts";
import { mapConcurrent } from "../../src/scheduler/map-concurrent.ts";
import { blocksOf } from "../docs/blocks.ts";
import { collect } from "../support/async.ts";
import { fromRgba, photo } from "../support/pictures.ts";
import { startProxy, startS3, weed } from "../support/s3.ts";
import { scratchFolder } from "./support.ts";

const COUNT = Number(process.env.OBJECTS ?? 400);
const WINDOW = 64;
const NAMES = ["summer trip/IMG", "a+b", "R&D = 100%", "写真/桜", "фото + видео/снимок", "صورة", "é (1)?#"];
const KEYS = Array.from({ length: COUNT }, (_, i) => `${NAMES[i % NAMES.length]} ${i}.jpg`);
const widthOf = (key) => 16 + (Number(/(\d+)\.jpg/.exec(key)[1]) % 11);
const each = (items, work) => collect(mapConcurrent(items, work, { concurrency: 16 }));

describe.skipIf(!weed)("the guide", { timeout: 900_000 }, () => {
  let s3 = null;
  beforeAll(async () => {
    s3 = await startS3("photos", "web");
    const photos = s3Bucket("photos", s3.options);
    const pictures = {};
    await each(KEYS, async (key) => {
      pictures[widthOf(key)] ??= fromRgba(photo(widthOf(key), 16))
        .jpeg()
        .toBuffer();
      await photos.put(key, await pictures[widthOf(key)]);
    });
    for (const key of ["broken.jpg", "film.mov"]) await photos.put(key, new Blob(["not a picture"]));
  });
  afterAll(() => s3?.close());

  /** A folder with the guide's scripts. `run` starts one, and `uploads` has each key that reached the server. */
  async function setUp() {
    const cwd = scratchFolder();
    fs.mkdirSync(path.join(cwd, "node_modules"));
    fs.symlinkSync(path.resolve("."), path.join(cwd, "node_modules/pixmill"), "junction");
    fs.writeFileSync(path.join(cwd, "package.json"), '{ "type": "module" }');
    for (const { file, code } of blocksOf("docs/buckets.md")) fs.writeFileSync(path.join(cwd, file), code);

    const uploads = [];
    let requests = 0;
    let onUpload = () => undefined;
    const proxy = await startProxy(s3, ({ method, url }) => {
      // The first is a listing.
      if (requests++ % 50 === 0) return [503, 500, 429, "reset"][Math.floor(requests / 50) % 4];
      if (method !== "PUT") return;
      const fault = onUpload();
      if (!fault) uploads.push(decodeURIComponent(url).slice("/web/".length));
      return fault;
    });
    onTestFinished(proxy.close);

    async function run(script, interfere = (_child) => undefined) {
      const child = spawn(process.execPath, [script], { cwd, env: proxy.env });
      onTestFinished(() => void child.kill("SIGKILL"));
      onUpload = () => interfere(child);
      const [printed, [code, signal]] = await Promise.all([
        Promise.all([collect(child.stdout), collect(child.stderr)]),
        once(child, "close"),
      ]);
      return { end: signal ?? code, printed: Buffer.concat(printed.flat()).toString() };
    }
    const killHalfway = (child) => void (uploads.length >= COUNT / 2 && child.kill("SIGKILL"));
    return { cwd, uploads, run, killHalfway };
  }

  /** Every output is there, and one in ten is decoded. It leaves the bucket empty for the next test. */
  async function takeOutputs() {
    const web = s3Bucket("web", s3.options);
    const keys = (await collect(web.list({ match: /\.webp$/ }))).map(({ key }) => key);
    expect(keys.toSorted()).toEqual(KEYS.map((key) => `${key}.webp`).sort());
    await each(keys, async (key, { index }) => {
      if (index % 10 === 0) {
        const file = await web.get(key);
        const { info } = await sharp(await file.arrayBuffer())
          .raw()
          .toBuffer({ resolveWithObject: true });
        expect([file.type, info.width]).toEqual(["image/webp", widthOf(key)]);
      }
      await web.delete(key);
    });
  }

  test.each([
    ["look.js", "R&D + ideas.txt 17\nLarger thumbnails\n"],
    ["blobs.js", "pixels\n"],
  ])("%s", async (script, printed) => {
    expect(await (await setUp()).run(script)).toEqual({ end: 0, printed });
  });

  test("the map script misses nothing, and redoes at most a window, when it is killed or shut out", async () => {
    const { cwd, uploads, run, killHalfway } = await setUp();
    expect(await run("convert-bucket.js", killHalfway)).toEqual({ end: "SIGKILL", printed: "" });
    const shutOut = await run("convert-bucket.js", () => (new Set(uploads).size >= COUNT * 0.8 ? 403 : undefined));
    expect([shutOut.end, shutOut.printed.slice(0, 2000)]).toEqual([1, expect.stringContaining("got 403")]);
    const redone = () => uploads.length - new Set(uploads).size;
    const afterKill = redone();
    expect(await run("convert-bucket.js")).toEqual({ end: 0, printed: "" });
    expect(Math.max(afterKill, redone() - afterKill)).toBeLessThanOrEqual(WINDOW);
    expect(JSON.parse(fs.readFileSync(path.join(cwd, "failed.jsonl"), "utf8")).key).toBe("broken.jpg");
    await takeOutputs();
  });

  test("the launcher starts no run twice when it is killed", async () => {
    const { cwd, uploads, run, killHalfway } = await setUp();
    const runs = () => directoryStorage(path.join(cwd, "runs")).list({});
    expect((await run("launch-bucket.js", killHalfway)).end).toBe("SIGKILL");
    const before = await runs();
    expect(before.length).toBeLessThanOrEqual(uploads.length + WINDOW);
    expect((await run("launch-bucket.js")).end).toBe(0);

    const after = new Map((await runs()).map((summary) => [summary.id, summary]));
    expect(before.filter(({ id, nonce }) => after.get(id).nonce !== nonce)).toEqual([]);
    const statuses = Object.fromEntries([...after].map(([id, { status }]) => [id, status]));
    expect(statuses).toEqual({ ...Object.fromEntries(KEYS.map((key) => [key, "completed"])), "broken.jpg": "error" });
    // Only a call that was in flight is made again.
    expect(uploads.length - COUNT).toBeLessThanOrEqual(before.filter(({ status }) => status === "running").length);
    await takeOutputs();
  });
});
