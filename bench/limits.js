// Tries the limits, and files that are made to be costly, in the built package: node bench/limits.js [word in a name...]
// Each trial has a process of its own, and fails if it passes its cap on processor time or memory, or is deaf for long.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createPool, pipeline } from "../dist/index.js";
import { TRIALS } from "./limit-trials.js";

/** The longest that a job may go without seeing an abort. */
const MOST_DEAF_MS = 100;

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const peakMb = () => process.resourceUsage().maxRSS / 1024;

async function measure(name, file) {
  const { stages = ["compress"], options, size } = TRIALS[name];
  const pool = createPool({ workers: 0 });
  await pipeline()
    .compress()
    .run({ data: new Uint8Array(4), width: 1, height: 1 }, { pool });
  const input = size ? { data: fs.readFileSync(file), ...size } : fs.readFileSync(file);
  const [cpuBefore, peakBefore] = [cpuMs(), peakMb()];

  // Other processes add to the clock's time, and this one's other threads to the processor's, so the less counts.
  let [deaf, lastCpu, lastClock] = [0, cpuMs(), performance.now()];
  const listen = () => {
    deaf = Math.max(deaf, Math.min(cpuMs() - lastCpu, performance.now() - lastClock));
    [lastCpu, lastClock] = [cpuMs(), performance.now()];
  };
  const timer = setInterval(listen, 1);
  const outcome = await pipeline(stages)
    .run(input, { pool, ...options })
    .then(
      () => "result",
      (error) => error.code ?? String(error),
    );
  listen();
  clearInterval(timer);
  return { outcome, ms: cpuMs() - cpuBefore, mb: peakMb() - peakBefore, deaf };
}

async function judge(name, file) {
  const { make, gives = "result", ms: mostMs, mb: mostMb, deaf: mostDeaf = MOST_DEAF_MS } = TRIALS[name];
  const input = await make();
  fs.writeFileSync(file, input);
  // A shell starts it, since a process inherits the peak memory of the one that it is forked from.
  const command = `ulimit -t ${Math.ceil(mostMs / 500) + 5}; "$@"; exit`;
  const { stdout } = spawnSync("sh", [
    "-c",
    command,
    "sh",
    process.execPath,
    import.meta.filename,
    "--measure",
    name,
    file,
  ]);
  const { outcome, ms, mb, deaf } = stdout.length ? JSON.parse(stdout) : { outcome: "killed" };
  const faults = Object.entries({
    outcome: outcome !== gives,
    time: ms > mostMs,
    memory: mb > mostMb,
    deaf: deaf > mostDeaf,
  });
  const verdict = faults.flatMap(([fault, isAt]) => (isAt ? fault : [])).join(", ");
  if (verdict) process.exitCode = 1;
  console.log(`| ${[name, input.length, outcome, ...[ms, mb, deaf].map(Math.round), verdict || "none"].join(" | ")} |`);
}

const words = process.argv.slice(2);
if (words[0] === "--measure") console.log(JSON.stringify(await measure(words[1], words[2])));
else {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-limits-"));
  console.log("| trial | bytes | outcome | ms | MB | deaf ms | faults |\n|---|---|---|---|---|---|---|");
  for (const name of Object.keys(TRIALS)) {
    if (words.length === 0 || words.some((word) => name.includes(word))) await judge(name, path.join(folder, "input"));
  }
  fs.rmSync(folder, { recursive: true });
}
