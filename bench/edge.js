// The edge handler on a 48 MP photo: the time to a thumbnail, and how far eight requests at once raise the peak
// resident memory of a process that has served only one small image. Linux only.
//   node bench/edge.js [workerd] [deno] [deno-inline] [node]
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import sharp from "sharp";
import { packagedDeno, startProgram, startWorkerd } from "../test/support/servers.js";
import { deadLeaves } from "./support/drawings.js";

const AT_ONCE = 8;
const ROUNDS = 4;
const TARGET_MB = 128;
const WIDTH = 400;

const tile = await deadLeaves(640, 480);
const large = await sharp(tile)
  .extend({ right: 8000 - 640, bottom: 6000 - 480, extendWith: "repeat" })
  .jpeg({ quality: 92 })
  .toBuffer();
const small = await sharp(tile).jpeg().toBuffer();

const origin = http.createServer(({ url }, response) => {
  const image = url.includes("large") ? large : small;
  // Without a length, the body is sent in chunks.
  response.writeHead(200, url.includes("chunked") ? {} : { "content-length": image.length }).end(image);
});
await new Promise((resolve) => origin.listen(0, "127.0.0.1", resolve));

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-bench-"));
fs.symlinkSync(path.resolve(import.meta.dirname, ".."), path.join(scratch, "pixmill"));

function script(name, folder, serve, options = "") {
  const source = `http://127.0.0.1:${origin.address().port}`;
  const code = `import { createHandler } from "./pixmill/${folder}/edge.js";
    import { createPool } from "./pixmill/${folder}/index.js";
    const handler = createHandler({ source: "${source}", ${options} });
    ${serve}`;
  fs.writeFileSync(path.join(scratch, name), code);
  return path.join(scratch, name);
}

const children = () => fs.readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
const isWorkerd = (pid) => fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("workerd");

const startDeno = (options) =>
  startProgram(packagedDeno, ["run", "--allow-net", script("deno.js", "dist", "Deno.serve(handler);", options)]);

const RUNTIMES = {
  async workerd() {
    const server = await startWorkerd(script("workerd.js", "dist/workerd", "export default { fetch: handler };"));
    return { ...server, pid: children().findLast(isWorkerd) };
  },
  deno: () => startDeno(),
  // With no workers, as on Supabase.
  "deno-inline": () => startDeno("pool: createPool({ workers: 0, memory: 80 * 2 ** 20 })"),
  node() {
    const serve = `import { serve } from "${import.meta.resolve("@hono/node-server")}";
      serve({ fetch: handler, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log("http://127.0.0.1:" + port));`;
    return startProgram(process.execPath, [script("node.mjs", "dist", serve)]);
  },
};

const WAYS = {
  fetched: ["/large"],
  "fetched, no length": ["/large-chunked"],
  uploaded: ["/", { method: "POST", body: large }],
};

const megabytes = (pid, field) =>
  fs.readFileSync(`/proc/${pid}/status`, "utf8").match(new RegExp(`${field}:\\s*(\\d+)`))[1] / 1024;

async function measure(start, [route, init]) {
  const { origin, pid, output, close } = await start();
  async function thumbnail(route, init) {
    const began = performance.now();
    const response = await fetch(`${origin}${route}?w=${WIDTH}`, init);
    if (!response.ok) throw new Error(`${await response.text()}${output?.() ?? ""}`);
    const bytes = await response.arrayBuffer();
    const ms = performance.now() - began;
    if ((await sharp(bytes).metadata()).width !== WIDTH) throw new Error("The thumbnail has the wrong width.");
    return ms;
  }
  const burst = () => Promise.all(Array.from({ length: AT_ONCE }, () => thumbnail(route, init)));
  try {
    await thumbnail("/small");
    const before = megabytes(pid, "VmRSS");
    // This sets the peak back to what is resident now.
    fs.writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const growth = () => Math.round(megabytes(pid, "VmHWM") - before);
    const all = Math.max(...(await burst()));
    const first = growth();
    for (let round = 1; round < ROUNDS; round++) await burst();
    const alone = [];
    for (let i = 0; i < 3; i++) alone.push(await thumbnail(route, init));
    return {
      "one, ms": Math.round(Math.min(...alone)),
      "eight, ms": Math.round(all),
      "growth, MB": first,
      [`after ${ROUNDS} rounds`]: growth(),
    };
  } finally {
    await close();
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNTIMES);
const rows = [];
try {
  for (const runtime of names) {
    for (const [way, request] of Object.entries(WAYS)) {
      rows.push({ runtime, way, ...(await measure(RUNTIMES[runtime], request)) });
    }
  }
} finally {
  origin.close();
  fs.rmSync(scratch, { recursive: true });
}
console.log(
  `8000 x 6000, ${(large.length / 2 ** 20).toFixed(1)} MB. The target in workerd and Deno is growth under ${TARGET_MB} MB.`,
);
console.table(rows);
if (rows.some((row) => row.runtime !== "node" && row[`after ${ROUNDS} rounds`] >= TARGET_MB)) process.exitCode = 1;
