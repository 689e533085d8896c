// Runs suites of benchmarks on the built package. docs/performance.md describes them.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createPictures } from "./support/pictures.js";
import { publish } from "./support/publish.js";
import { Report } from "./support/report.js";

const SUITES = ["headline", "browser", "interfaces", "wide", "features", "size", "tags", "scaling", "scheduler"];
const USAGE = `npm run bench -- [suite...] [folder...] [--only pattern] [--budget seconds] [--pictures count] [--write]

  suite       ${SUITES.join(", ")} or all; headline by default
  folder      your own pictures, in place of generated ones
  --only      runs the rows whose names match this regular expression
  --budget    time to spend on a row, beyond its fewest rounds; 0 is a quick look
  --pictures  the most files that a row takes from the folders; 4 by default
  --write     puts the figures in docs/performance.md`;

function refuse(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const options = {
    only: { type: "string" },
    budget: { type: "string", default: "1" },
    pictures: { type: "string", default: "4" },
    write: { type: "boolean" },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const words = positionals.flatMap((word) => (word === "all" ? SUITES : [word]));
  const suites = words.filter((word) => SUITES.includes(word));
  // npm runs scripts in the package's root, and says where it was called.
  const folders = words
    .filter((word) => !SUITES.includes(word))
    .map((word) => path.resolve(process.env.INIT_CWD ?? ".", word));
  const [budget, most] = [Number(values.budget), Number(values.pictures)];
  for (const folder of folders) {
    if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error(`${folder} is neither a suite nor a folder.`);
    }
  }
  if (!(budget >= 0 && most >= 1)) throw new Error("--budget must be 0 or more, and --pictures 1 or more.");
  if (values.write && values.only) throw new Error("--write replaces a suite's whole section, so it takes no --only.");
  return {
    suites: suites.length > 0 ? suites : ["headline"],
    folders,
    flags: Object.entries(values).map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`)),
    only: new RegExp(values.only ?? "", "i"),
    budget: budget * 1000,
    most,
    write: values.write,
  };
}

let settings;
let pictures;
try {
  settings = readArguments();
  pictures = await createPictures(settings);
} catch (error) {
  refuse(error.message);
}

async function runHere(suite) {
  const start = performance.now();
  const report = new Report(suite, settings.only, pictures.credit);
  const { default: run } = await import(`./${suite}.js`);
  await run({ report, pictures, budget: settings.budget });
  report.finish();
  if (settings.write) publish(report);
  console.log(`\n${suite} took ${Math.round((performance.now() - start) / 1000)} s.`);
  return report.failures === 0;
}

/** In a process of its own, a suite is neither slowed nor ended by another. */
function runApart(suite) {
  const args = [...process.execArgv, import.meta.filename, suite, ...settings.folders, ...settings.flags];
  return spawnSync(process.execPath, args, { stdio: "inherit" }).status === 0;
}

const failed = [];
for (const suite of settings.suites) {
  if (!(await (settings.suites.length > 1 ? runApart : runHere)(suite))) failed.push(suite);
}
if (failed.length > 0) console.error(`Something failed in: ${failed.join(", ")}.`);
// The threads of wasm-vips would keep the process alive.
process.exit(failed.length > 0 ? 1 : 0);
