// Prints what `timeCalls` gives, in Node, Deno or Bun: calls-program.js thumbnailer large small budget
import fs from "node:fs";
import process from "node:process";
import { timeCalls } from "./calls.js";
import { THUMBNAILERS } from "./thumbnailers.js";

const [name, large, small, budget] = process.argv.slice(2);
const files = { large: fs.readFileSync(large), small: fs.readFileSync(small) };
// Any server has loaded these before its first request. Node loads them on first use.
if (name === "handler") await new Response("").text();
console.log(JSON.stringify(await timeCalls(THUMBNAILERS[name], files, Number(budget))));
process.exit();
