// The installed package's edge handler in real runtimes: each of examples/edge as it stands, and workerd under stress.
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { jpeg, shapeOf } from "../edge/support.ts";
import { findProgram } from "../support/programs.ts";
import { packagedDeno, startProgram, startWorkerd } from "../support/servers.js";
import { createApp, createScratch, pack, root } from "./install.ts";

const deno = packagedDeno ?? findProgram("deno", "npm ci");
const scratch = createScratch();
const huge = await sharp(jpeg)
  .extend({ right: 8000 - 600, bottom: 6000 - 400, extendWith: "repeat" })
  .jpeg({ optimiseCoding: false })
  .toBuffer();
const FILES = { "a cat.jpg": jpeg, "48mp.jpg": huge };
let app = "";
let storageUrl = "";
let stalled = 0;

/** Stands in for Supabase's storage, which answers 400 for a file that it lacks. */
const storage = http.createServer(({ url }, response) => {
  if (url === "/stall") return stalled++;
  const file = FILES[decodeURIComponent(url).replace(/^\/(storage\/v1\/object\/public\/photos\/)?/, "")];
  response.writeHead(file ? 200 : 400).end(file);
});

beforeAll(async () => {
  app = await createApp(scratch, await pack(scratch));
  fs.cpSync(path.join(root, "examples/edge"), app, { recursive: true });
  await new Promise((resolve) => storage.listen(0, "127.0.0.1", resolve));
  storageUrl = `http://127.0.0.1:${storage.address().port}`;
});

afterAll(() => {
  storage.close().closeAllConnections();
  fs.rmSync(scratch, { recursive: true, force: true });
});

const many = (count, start) => Promise.all(Array.from({ length: count }, start));

async function startDeno(...flags) {
  const local = ["--cached-only", "--node-modules-dir=manual", "--no-prompt", "--allow-net", "--allow-env"];
  const settings = { cwd: app, variables: { SUPABASE_URL: storageUrl } };
  const server = await startProgram(deno, ["run", ...local, ...flags, "supabase/index.ts"], settings);
  return { ...server, origin: `${server.origin}/images` };
}

const EXAMPLES = {
  async Cloudflare() {
    const wrangler = JSON.parse(fs.readFileSync(path.join(app, "cloudflare/wrangler.json"), "utf8"));
    const [{ binding }] = wrangler.r2_buckets;
    const server = await startWorkerd(path.join(app, "cloudflare", wrangler.main), {
      compatibilityDate: wrangler.compatibility_date,
      compatibilityFlags: wrangler.compatibility_flags,
      env: { [binding]: { type: "r2", name: binding } },
    });
    const bucket = await server.miniflare.getR2Bucket(binding);
    for (const [name, bytes] of Object.entries(FILES)) await bucket.put(name, new Blob([bytes]));
    return server;
  },
  "Supabase, in Deno": () => startDeno(),
  "Supabase, in a Deno with its global and no workers"() {
    fs.writeFileSync(path.join(app, "marks.js"), "globalThis.EdgeRuntime = {}; delete globalThis.Worker;");
    return startDeno("--preload", "./marks.js");
  },
  Node() {
    fs.mkdirSync(path.join(app, "photos"));
    for (const [name, bytes] of Object.entries(FILES)) fs.writeFileSync(path.join(app, "photos", name), bytes);
    return startProgram(process.execPath, ["node/server.js", "photos", "0"], { cwd: app });
  },
};

for (const [name, start] of Object.entries(EXAMPLES)) {
  describe.skipIf(!deno && name.includes("Deno"))(`the example for ${name}`, () => {
    let server = null;
    const get = (address, init = {}) => fetch(server.origin + address, init);

    beforeAll(async () => {
      server = await start();
    });

    afterAll(() => server?.close());

    test("negotiates, and then answers 304", async () => {
      const address = "/a%20cat.jpg?w=100&h=100&fit=cover&q=75&format=auto";
      const first = await get(address, { headers: { accept: "image/webp" } });
      expect([await shapeOf(first), first.headers.get("vary")]).toEqual(["webp 100x100", "Accept"]);
      const etag = { "if-none-match": first.headers.get("etag") };
      expect((await get(address, { headers: { accept: "image/webp", ...etag } })).status).toBe(304);
      expect(await shapeOf(await get(address, { headers: etag }))).toBe("jpeg 100x100");
    });

    test("serves a file whose own data it keeps", async () => {
      expect(await shapeOf(await get("/a%20cat.jpg"))).toBe("jpeg 600x400");
    });

    test("refuses with a fitting status", async () => {
      const post = (body) => get("/", { method: "POST", body });
      const asked = [get("/none.jpg"), get("/a%20cat.jpg?w=-1"), post("text"), post(jpeg.subarray(0, 2000)), post("")];
      expect((await Promise.all(asked)).map(({ status }) => status)).toEqual([404, 400, 415, 422, 415]);
    });

    test("makes thumbnails of a 48 MP photo, fetched and uploaded at once", async () => {
      const ask = (i) => (i % 2 ? get("/48mp.jpg?w=400") : get("/?w=400", { method: "POST", body: huge }));
      expect(await many(4, (_, i) => ask(i).then(shapeOf))).toEqual(Array(4).fill("jpeg 400x300"));
    });
  });
}

describe.each([[[]], [["enable_request_signal"]]])("the handler in workerd with the flags %j", (compatibilityFlags) => {
  let server = null;

  beforeAll(async () => {
    server = await startWorkerd(path.join(app, "handler.js"), {
      compatibilityFlags,
      env: { ORIGIN: { type: "text", value: storageUrl } },
    });
  });

  afterAll(() => server?.close());

  const get = (headers = {}) => fetch(`${server.origin}/a%20cat.jpg?w=60`, { headers }).then(shapeOf);

  test("serves requests that had to wait for one another", async () => {
    expect(await many(24, () => get())).toEqual(Array(24).fill("jpeg 60x40"));
  });

  test("answers 503 while the budget is full, and gets it back from clients that left", async () => {
    stalled = 0;
    const clients = Array.from({ length: 5 }, () => net.connect(new URL(server.origin).port, "127.0.0.1"));
    for (const client of clients) client.write("GET /stall HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await expect.poll(() => stalled, { timeout: 30_000 }).toBe(3);
    expect(await get({ "x-queue": 0 })).toMatch(/^503/);
    // To workerd, a client that only closes its side may still be listening.
    for (const client of clients) client.resetAndDestroy();
    await expect
      .poll(() => many(3, () => get({ "x-queue": 0 })), { timeout: 20_000 })
      .toEqual(Array(3).fill("jpeg 60x40"));
  });
});
