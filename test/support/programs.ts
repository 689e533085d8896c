// Finds the real programs that some suites need.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright";

function onPath(names) {
  const folders = process.env.PATH.split(path.delimiter);
  const ending = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name + ending))).filter(fs.existsSync);
}

function missing(name, installCommand) {
  const message = `${name} is not installed. Install it with: ${installCommand}`;
  if (process.env.CI === "true") throw new Error(message);
  console.warn(`SKIPPING the suites that need it: ${message}`);
}

/** A program's path, for `describe.skipIf(!path)`. A missing one is announced, and under CI is a failure. */
export function findProgram(name, installCommand) {
  return onPath([name])[0] ?? missing(name, installCommand);
}

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
const INSTALL_BROWSER = "npx playwright install chromium --no-shell";

/** A browser can be there and not start: it may lack libraries, or be a stub. On Windows, asking would open a window. */
const starts = (file) =>
  fs.existsSync(file) && (process.platform === "win32" || spawnSync(file, ["--version"]).status === 0);

/**
 * The browser on PATH, or else Playwright's own, which is installed on first need. The configuration asks first, and
 * the suites inherit its answer, so that a download that fails is tried only once.
 */
export function findChromium() {
  if (process.env.PIXMILL_CHROMIUM === undefined) {
    const own = chromium.executablePath();
    const find = () => [...onPath(BROWSERS), own].find(starts);
    const found = find();
    if (!found && !fs.existsSync(own)) spawnSync(INSTALL_BROWSER, { shell: true, stdio: "inherit" });
    process.env.PIXMILL_CHROMIUM = found ?? find() ?? "";
  }
  return (
    process.env.PIXMILL_CHROMIUM || missing("Chromium", `${INSTALL_BROWSER} --with-deps (or apt-get install chromium)`)
  );
}
