import type { Worker as NodeWorker } from "node:worker_threads";
import type { Endpoint } from "comlink";
import nodeEndpoint, { type NodeEndpoint } from "comlink/dist/esm/node-adapter";
import { isDeno, isEdge, server } from "./environment.ts";

/** A Web Worker, or a worker of `node:worker_threads`. */
export interface AnyWorker {
  postMessage(message: never): void;
  terminate(): unknown;
}

/** One face for both kinds of worker. */
export interface Thread {
  readonly endpoint: Endpoint;
  /** Whether the runtime tells of every death. Browsers do not. */
  readonly reportsDeath: boolean;
  keepProcessAlive(wanted: boolean): void;
  terminate(): void;
}

export const hasWorkers = !isEdge && (server !== undefined || typeof Worker === "function");

const scriptUrls = new Map<string, string>();

/** Node parses the source that it is given twice, and a script that comes as data once. That one cannot `import()`. */
const RUN_DATA = `process.getBuiltinModule("node:vm")
  .runInThisContext(process.getBuiltinModule("node:worker_threads").workerData, "pixmill-worker")`;

/** A script that is `selfContained` imports nothing and prints nothing, and so can start sooner. */
export function startWorker(script: string, { selfContained = false } = {}): AnyWorker {
  if (server) {
    const { Worker } = server.getBuiltinModule("node:worker_threads");
    // With no `execArgv`, a worker would take on the process's loaders and `--input-type`.
    const settings = { eval: true, execArgv: [] };
    if (!selfContained) return new Worker(script, settings);
    return new Worker(RUN_DATA, { ...settings, workerData: script, stdout: true, stderr: true });
  }
  const url = scriptUrls.get(script) ?? URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  scriptUrls.set(script, url);
  return new Worker(url, { type: "module", name: "pixmill" });
}

export function adopt(worker: AnyWorker, onDeath: (cause: unknown) => void): Thread {
  const terminate = () => void worker.terminate();
  if ("on" in worker) {
    const thread = worker as NodeWorker;
    thread.on("error", onDeath).on("exit", (code) => onDeath(new Error(`It exited with code ${code}.`)));
    const keepProcessAlive = (wanted: boolean) => (wanted ? thread.ref() : thread.unref());
    return {
      endpoint: nodeEndpoint(thread as unknown as NodeEndpoint),
      reportsDeath: true,
      keepProcessAlive,
      terminate,
    };
  }
  (worker as Worker).addEventListener("error", (event) => {
    event.preventDefault();
    onDeath(new Error(event.message || "Its script could not be loaded."));
  });
  return { endpoint: worker as Worker, reportsDeath: false, keepProcessAlive() {}, terminate };
}

/** Inside a worker, the line to the thread that started it. */
export function parentEndpoint(): Endpoint {
  const port = server?.getBuiltinModule("node:worker_threads").parentPort;
  // Through `on`, Deno looks at every byte of a message, at 5 MB a second. As an event target, Node first spends 35 ms
  // loading the module that has MessageEvent.
  return port && !isDeno ? nodeEndpoint(port as unknown as NodeEndpoint) : ((port ?? globalThis) as Endpoint);
}
