import { Worker } from "node:worker_threads";

/** Processor time, so that a busy machine fails no case. */
const MOST_MS = 5000;
const MOST_HEAP_MB = 256;

const cpuMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

/** Runs cases of one target, on a bundle of worker.ts. A hang or a full heap is a finding that ends the run. */
export function campaign({ url, sites }, { target, seed, from = 0, cases }, onFinding) {
  const current = new Int32Array(new SharedArrayBuffer(4)).fill(-1);
  const worker = new Worker(url, {
    workerData: { target, seed, from, cases, current, siteCount: sites.length },
    resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB, maxYoungGenerationSizeMb: 96 },
  });
  const start = cpuMs();
  let [watched, since, fault] = [-1, start, "The case never answered."];
  const watchdog = setInterval(() => {
    if (current[0] !== watched) [watched, since] = [current[0], cpuMs()];
    if (watched < 0 || cpuMs() - since < MOST_MS) return;
    fault = `The case took over ${MOST_MS} ms.`;
    worker.terminate();
  }, 250);

  let summary;
  worker.on("message", ({ finding, done }) => {
    if (finding) onFinding(finding);
    else summary = done;
  });
  worker.on("error", (error) => (fault = error.stack));
  return new Promise((resolve) =>
    worker.on("exit", () => {
      clearInterval(watchdog);
      if (!summary) onFinding({ index: current[0], report: fault });
      resolve({ outcomes: {}, reached: [], ...summary, seconds: (cpuMs() - start) / 1000 });
    }),
  );
}
