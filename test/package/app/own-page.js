import { createPool } from "pixmill";
import { mainJob } from "./job.js";
import { report } from "./report.js";

const createWorker = () => new Worker(new URL("./own-worker.js", import.meta.url), { type: "module" });

report((photo) => mainJob(photo, { pool: createPool({ createWorker }) }));
