// Brings a clone to the point where it runs: installs what the lock file asks for, if that is not there, and builds.
import { spawnSync } from "node:child_process";
import fs from "node:fs";

const packagesIn = (file) => (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")).packages : {});

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(1);
}

// npm writes this list last, so an install that was interrupted has none.
const installed = packagesIn("node_modules/.package-lock.json");
const isInstalled = Object.entries(packagesIn("package-lock.json")).every(
  ([name, { version, optional }]) => name === "" || optional || installed[name]?.version === version,
);

// Installing builds too, through the `prepare` script, unless npm is set to ignore scripts.
if (!isInstalled) run("npm ci --include=dev --no-audit --no-fund");
if (isInstalled || process.env.npm_config_ignore_scripts === "true") run("npm run --silent build");
