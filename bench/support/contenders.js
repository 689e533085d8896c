// One job, written as a pipeline's JSON, for pixmill and for each peer in Node.
import { createPool, pipeline } from "../../dist/index.js";
import { sharpJob } from "./sharp-job.js";
import { vipsJob } from "./vips-job.js";

export const PEERS = ["sharp", "wasm-vips"];
export const inline = createPool({ workers: 0 });

export const within = (side) => ({ resize: { width: side, height: side } });
export const to = (format, options) => ({ compress: { format, ...options } });

export function pixmillJob({ input }, stages, pool = inline) {
  const steps = pipeline(stages);
  return async () => (await steps.run(input, { pool })).bytes;
}

export function contenders(picture, stages) {
  const pairs = stages.flatMap(Object.entries);
  return {
    pixmill: pixmillJob(picture, stages),
    sharp: sharpJob(picture, pairs),
    "wasm-vips": vipsJob(picture, pairs),
  };
}
