import { testWorkers } from "./worker-contract.ts";

testWorkers(
  () => new Worker(new URL("./web-worker.js", import.meta.url), { type: "module" }),
  () => new Worker("/missing.js"),
);
