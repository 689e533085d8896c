// Finds the real programs that some suites need.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright";

function onPath(names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
}

function missing(name, installCommand) {
  const message = `${name} is not installed. Install it with: ${installCommand}`;
  if (process.env.CI === "true") throw new Error(message);
  console.warn(`SKIPPING the suites that need it: ${message}`);
}

/** A program's path, for `describe.skipIf(!path)`. A missing one is announced, and under CI is a failure. */
export function findProgram(name, installCommand) {
  return onPath([name]) ?? missing(name, installCommand);
}

/** The browser on PATH, or else Playwright's own, which is installed on first need. */
export function findChromium() {
  const installed = onPath(["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]);
  if (installed) return installed;
  const command = "npx playwright install chromium --no-shell";
  const own = chromium.executablePath();
  if (!fs.existsSync(own)) spawnSync(command, { shell: true, stdio: "inherit" });
  return fs.existsSync(own) ? own : missing("Chromium", command);
}
