// The fuzzer's command. docs/security.md describes it.
import fs from "node:fs";
import { inspect } from "node:util";
import { Argument, program } from "commander";
import { bundle } from "./bundle.js";
import { campaign } from "./campaign.js";
import { TARGETS } from "./targets/index.js";

const FINDINGS = "out/fuzz";

program
  .name("npm run fuzz --")
  .addArgument(new Argument("[targets...]").choices(Object.keys(TARGETS)).default(Object.keys(TARGETS), "all"))
  .option("--cases <count>", "for each target", Number, 10_000)
  .option("--seed <number>", "the same seed gives the same cases", Number, 1)
  .option("--from <index>", "the first case", Number, 0)
  .option("--checked", "test each load and store against its allocation")
  .option("--unreached", "with --checked, list the kernels that have loads or stores which never ran")
  .parse();
const [targets] = program.processedArgs;
const { cases, seed, from, checked, unreached } = program.opts();

const kinds = new Set();

/** Shows and keeps the first finding of each kind. */
function report(target, { index, input, about, report }) {
  process.exitCode = 1;
  const kind = report
    .split("\n", 2)
    .join()
    .replace(/\d+(?= bytes|x)/g, "");
  if (kinds.has(kind)) return;
  kinds.add(kind);
  const isFile = input instanceof Uint8Array;
  const file = `${FINDINGS}/${target}-${seed}-${index}`;
  if (isFile) {
    fs.mkdirSync(FINDINGS, { recursive: true });
    fs.writeFileSync(file, input);
  }
  const details = inspect(
    { input: isFile ? file : input, ...about },
    { depth: 6, maxArrayLength: 9, breakLength: 200 },
  );
  console.log(`\n${target} --seed ${seed} --from ${index} --cases 1\n${details}\n${report}\n`);
}

const build = await bundle("fuzz/worker.ts", { checked });
process
  .on("exit", build.remove)
  .on("SIGINT", () => process.exit(1))
  .on("SIGTERM", () => process.exit(1));
const missed = new Map(build.sites.entries());
for (const target of targets) {
  const { outcomes, reached, seconds } = await campaign(build, { target, seed, from, cases }, (finding) =>
    report(target, finding),
  );
  for (const [site, has] of reached.entries()) if (has) missed.delete(site);
  const counts = Object.entries(outcomes).sort((a, b) => b[1] - a[1]);
  console.log(
    `${target}, in ${seconds.toFixed(1)} s: ${counts.map(([outcome, count]) => `${count} ${outcome}`).join(", ")}`,
  );
}
if (checked) console.log(`${build.sites.length - missed.size} of ${build.sites.length} loads and stores ran.`);
if (unreached) {
  const names = [...missed.values()];
  for (const name of new Set(names)) console.log(names.filter((other) => other === name).length, name);
}
