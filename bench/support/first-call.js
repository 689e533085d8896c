// A whole program that makes one thumbnail, and prints its peak memory: node first-call.js thumbnailer file
import fs from "node:fs";
import { THUMBNAILERS } from "./thumbnailers.js";

const [name, file] = process.argv.slice(2);
const thumbnail = await THUMBNAILERS[name]();
await thumbnail(fs.readFileSync(file), 1024);
console.log(process.resourceUsage().maxRSS * 1024);
process.exit();
