// Runs other programs, from the benchmarks' folder.
import { execFileSync } from "node:child_process";
import path from "node:path";

const cwd = path.resolve(import.meta.dirname, "..");

/** Gives what the program printed. */
export function execute(program, args, options) {
  return execFileSync(program, args, { cwd, encoding: "utf8", timeout: 300_000, ...options }).trim();
}

export const node = (args, options) => execute(process.execPath, args, options);
