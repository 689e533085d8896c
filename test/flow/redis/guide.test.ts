// Runs the scripts and the command of docs/scaling.md.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { blocksOf } from "../../docs/blocks.ts";
import { fromRgba, photo } from "../../support/pictures.ts";
import { scratchFolder } from "../support.ts";
import { hasRedis, ownRedis, startWorker } from "./support.ts";

function project() {
  const cwd = scratchFolder();
  fs.mkdirSync(path.join(cwd, "node_modules"));
  fs.symlinkSync(path.resolve("."), path.join(cwd, "node_modules/pixmill"), "junction");
  fs.writeFileSync(path.join(cwd, "package.json"), '{ "type": "module" }');
  return cwd;
}

test.skipIf(!hasRedis)("the guide's worker does what its launcher asks, and both end cleanly", async () => {
  const options = { cwd: project(), env: { ...process.env, REDIS_URL: (await ownRedis()).url } };
  const blocks = blocksOf("docs/scaling.md");
  for (const { file, code } of blocks) if (file) fs.writeFileSync(path.join(options.cwd, file), code);
  await fromRgba(photo(800, 600)).toFile(path.join(options.cwd, "photo.jpg"));

  const [, flags] = /npx pixmill flow worker (.*)/.exec(blocks.map(({ code }) => code).join(""));
  const worker = startWorker(flags.split(" "), options);
  const launched = await promisify(execFile)(process.execPath, ["launch.js"], options);
  expect(launched).toEqual({ stdout: "completed 400\n", stderr: "" });
  worker.kill("SIGTERM");
  expect([await worker.ended, worker.stderr]).toEqual([[0, null], expect.not.stringContaining("pixmill:")]);
});
