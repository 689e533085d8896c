// Installs the package the way that users do, in a folder outside the checkout.
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { fromRgba, photo } from "../support/pictures.ts";

export const root = path.resolve(import.meta.dirname, "../..");

/** Under `npm test`, npm's own variables would point a nested npm back at the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package_|config_(local_)?prefix)/i.test(name)),
);

export async function run(program, args, cwd, timeout = 100_000) {
  const shell = process.platform === "win32" && program === "npm";
  const { stdout } = await promisify(execFile)(program, args, { cwd, env, timeout, shell });
  return stdout.trim();
}

export const createScratch = () => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-package-")));

/** Packs a copy with no `prepare` script, since building would take dist/ from under the other suites. */
export async function pack(scratch) {
  const copy = path.join(scratch, "packed");
  const { scripts, ...manifest } = JSON.parse(fs.readFileSync(path.join(root, "package.json"), "utf8"));
  for (const name of manifest.files) fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
  fs.writeFileSync(path.join(copy, "package.json"), JSON.stringify(manifest));
  await run("npm", ["pack"], copy);
  return path.join(copy, `pixmill-${manifest.version}.tgz`);
}

/** Makes a project from the files in app/, with a sideways photo in Display P3, and installs `specifier` in it. */
export async function createApp(scratch, specifier) {
  const app = path.join(scratch, "app");
  fs.cpSync(path.join(import.meta.dirname, "app"), app, { recursive: true });
  fs.writeFileSync(path.join(app, "package.json"), '{ "private": true, "type": "module" }');
  await fromRgba(photo(2400, 1600))
    .withMetadata({ orientation: 6 })
    .withIccProfile("p3")
    .jpeg()
    .toFile(path.join(app, "photo.jpg"));
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", specifier], app, 580_000);
  return app;
}
