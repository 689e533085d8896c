// For Node, Deno and Bun. It must end by itself.
import fs from "node:fs";
import { createPool } from "pixmill";
import { mainJob } from "./job.js";

const pool = createPool({ idleTimeout: 2 ** 30 });
const inWorker = await mainJob(fs.readFileSync("photo.jpg"), { pool });
const inline = await mainJob(fs.createReadStream("photo.jpg"), { pool: createPool({ workers: 0 }) });
const byDefault = await mainJob(new Blob([fs.readFileSync("photo.jpg")]));
console.log(JSON.stringify({ inWorker, inline, byDefault, workers: pool.stats().workers }));
