import { type Remote, wrap } from "comlink";
import type { Chores } from "./worker.ts";

/** Lends a new worker for the demo's own heavy work. Ending it afterwards frees its canvases at once. */
export async function inWorker<T>(work: (chores: Remote<Chores>) => Promise<T>): Promise<T> {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  try {
    return await new Promise((resolve, reject) => {
      worker.onerror = () => reject(new Error("A part of this page could not be loaded. Reload it and try again."));
      work(wrap<Chores>(worker)).then(resolve, reject);
    });
  } finally {
    worker.terminate();
  }
}
