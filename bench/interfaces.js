// The thumbnail job through each interface and runtime: the first call, and warm ones.
import fs from "node:fs";
import path from "node:path";
import { packagedBun, packagedDeno, startWorkerd } from "../test/support/servers.js";
import { BROWSERS, inPage, versionOf } from "./support/browsers.js";
import { SIDES, timeCalls } from "./support/calls.js";
import { execute, inFolder, node } from "./support/programs.js";
import { typical } from "./support/race.js";
import { time, times } from "./support/report.js";
import { upload } from "./support/thumbnailers.js";

const FRESH_STARTS = 3;
const COPIES = { large: 16, small: 400 };

const program = (runtime, flags, name) => (files, budget) =>
  JSON.parse(execute(runtime, [...flags, "support/calls-program.js", name, files.large, files.small, budget]));
const inNode = (name) => program(process.execPath, [], name);
const inBrowser = (browser, name) => (files, budget) =>
  inPage(browser, { module: "timings", name: "calls", files, args: [name, budget] });

/** Timed from outside, since its clock stands still during work. So the times include the upload. */
async function inWorkerd({ large, small }, budget) {
  const { origin, close } = await startWorkerd(path.join(import.meta.dirname, "support/workerd.js"));
  try {
    // The first request opens the connection, and is refused before any image code runs.
    await (await fetch(origin)).text();
    const start = () => (file, side) => upload(fetch, origin, file, side);
    return await timeCalls(start, { large: fs.readFileSync(large), small: fs.readFileSync(small) }, budget);
  } finally {
    await close();
  }
}

/** The first call is a whole process for one file. A warm one is what each further file of a folder adds. */
async function command(files) {
  const convert = (size, count) =>
    inFolder((folder) => {
      for (let i = 0; i < count; i++) fs.copyFileSync(files[size], path.join(folder, `${i}.jpg`));
      const flags = ["--width", SIDES[size], "--height", SIDES[size], "--workers", 1];
      const start = performance.now();
      node(["../dist/cli.js", folder, ...flags, "--out", path.join(folder, "out")]);
      return performance.now() - start;
    });
  const each = async (size, one) => ((await convert(size, COPIES[size] + 1)) - one) / COPIES[size];
  const first = await convert("large", 1);
  return { first, large: await each("large", first), small: await each("small", await convert("small", 1)) };
}

const PEERS = { "sharp in Node": inNode("sharp"), "wasm-vips in Node": inNode("wasm-vips") };
const INTERFACES = {
  "Node, the default pool": inNode("pixmill"),
  "Node, inline": inNode("inline"),
  "Node, the edge handler": inNode("handler"),
  "Node, a flow in memory": inNode("flow"),
  "Node, the command": command,
  "Deno, the default pool": program(packagedDeno, ["run", "--allow-read", "--no-prompt"], "pixmill"),
  "Bun, the default pool": program(packagedBun ?? "../node_modules/.bin/bun", [], "pixmill"),
  "workerd, the edge handler over HTTP": inWorkerd,
  "Chromium, a worker": inBrowser("Chromium", "pixmill"),
  "Chromium, inline": inBrowser("Chromium", "inline"),
  "Firefox, a worker": inBrowser("Firefox", "pixmill"),
};

export default async function interfaces({ report, pictures, budget }) {
  const [[large], small] = [await pictures.choose("plain"), await pictures.make("JPEG, 320 px")];
  const files = { large: large.file, small: small.file };
  const megapixels = Math.round((large.width * large.height) / 1e6);
  report.table(["through", `first call, ${megapixels} MP`, `warm, ${megapixels} MP`, "warm, 320 px"]);
  let sharp;
  for (const [name, measure] of Object.entries({ ...PEERS, ...INTERFACES })) {
    await report.row(name, async () => {
      const runs = [];
      while (runs.length < (budget > 0 ? FRESH_STARTS : 1)) runs.push(await measure(files, budget));
      const figures = ["first", "large", "small"].map((key) => typical(runs.map((run) => run[key])));
      const [runtime] = name.split(",");
      if (runtime in BROWSERS) report.facts.add(versionOf(runtime));
      if (name.startsWith("sharp")) sharp = figures;
      return figures.map((ms, i) => {
        if (!sharp || name in PEERS) return time(ms);
        const cell = `${time(ms)}, ${times(sharp[i] / ms)}`;
        return ms > sharp[i] ? `**${cell} loss**` : cell;
      });
    });
  }
}
