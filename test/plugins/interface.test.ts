import { Worker } from "node:worker_threads";
import { testInterface } from "./interface-contract.ts";

testInterface(() => new Worker(new URL("./worker.js", import.meta.url)));
