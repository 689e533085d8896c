// Brings a fresh clone to the point where it runs: installs when nothing is installed, and builds.
import { execSync } from "node:child_process";
import fs from "node:fs";

// Installing builds too, through the `prepare` script.
execSync(fs.existsSync("node_modules") ? "npm run --silent build" : "npm ci", { stdio: ["ignore", 2, 2] });
