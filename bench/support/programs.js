// Finds and runs other programs, from the benchmarks' folder.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** Milliseconds after which a program or a page counts as hung. */
export const PATIENCE = 120_000;

const cwd = path.resolve(import.meta.dirname, "..");

export function onPath(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
}

/** Gives what the program printed. */
export function execute(program, args, options) {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", timeout: PATIENCE, ...options }).trim();
}

export const node = (args, options) => execute(process.execPath, args, options);

export async function inFolder(work) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-bench-"));
  try {
    return await work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}
