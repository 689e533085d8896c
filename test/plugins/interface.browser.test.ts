import { testInterface } from "./interface-contract.ts";

testInterface(() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
