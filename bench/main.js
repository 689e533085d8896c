// Runs suites of benchmarks on the built package. docs/performance.md describes them.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createPictures } from "./support/pictures.js";
import { publish } from "./support/publish.js";
import { Report } from "./support/report.js";

const SUITES = ["headline", "wide", "features", "scaling"];
const USAGE = `npm run bench -- [suite...] [folder] [--only pattern] [--budget seconds] [--pictures count] [--write]

  suite       ${SUITES.join(", ")} or all; headline by default
  folder      your own pictures, in place of generated ones
  --only      runs the rows whose names match this regular expression
  --budget    time to spend on a row, beyond its fewest rounds; 0 is a quick look
  --pictures  the most files that a row takes from the folder; 4 by default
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
  if (folders.length > 1) throw new Error("Give one folder.");
  if (!(budget >= 0 && most >= 1)) throw new Error("--budget must be 0 or more, and --pictures 1 or more.");
  if (values.write && values.only) throw new Error("--write replaces a suite's whole section, so it takes no --only.");
  return {
    suites: suites.length > 0 ? suites : ["headline"],
    folder: folders[0],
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

for (const suite of settings.suites) {
  const report = new Report(suite, settings.only, pictures.credit);
  const { default: run } = await import(`./${suite}.js`);
  await run({ report, pictures, budget: settings.budget });
  report.finish();
  if (settings.write) publish(report);
}
// The threads of wasm-vips would keep the process alive.
process.exit();
