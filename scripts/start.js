// `npm start`: takes sample pictures, or the files given after `--`, through the four stages with the pixmill command.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { writeSamples } from "./samples.js";

const root = path.resolve(import.meta.dirname, "..");
// npm runs scripts in the package's folder, and says here where the user stands.
process.chdir(process.env.INIT_CWD ?? ".");
const fromHere = (name) => path.relative(".", path.join(root, name)) || ".";

const given = process.argv.slice(2);
const hasInputs = given.some((arg, index) => (index === 0 && !/^-./.test(arg)) || fs.existsSync(arg));
const samples = hasInputs ? [] : [await writeSamples(fromHere("build/samples"))];

// The user's flags come later, and so win. `--force` gives every run its own stage times.
const stages = ["--width", "1024", "--vibrance", "0.3", "--tag"];
const report = given.includes("--json") ? [] : ["--verbose"];
const args = [...stages, ...report, "--force", "--out", fromHere("out"), ...samples, ...given];
const { status } = spawnSync(process.execPath, [path.join(root, "dist/cli.js"), ...args], { stdio: "inherit" });
process.exitCode = status ?? 1;
