import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../support/programs.ts";
import { createApp, createScratch, root, run } from "./install.ts";

const git = findProgram("git", "apt-get install git");
const NOT_SOURCE = new Set([".git", "node_modules", "build", "dist", "out"].map((name) => path.join(root, name)));

test.skipIf(!git)("installs from a git URL, building itself, and runs", { timeout: 600_000 }, async () => {
  const scratch = createScratch();
  onTestFinished(() => fs.rmSync(scratch, { recursive: true, force: true }));
  // A repository of its own, so that changes which are not yet committed are tested too.
  const repository = path.join(scratch, "repository");
  fs.cpSync(root, repository, { recursive: true, filter: (file) => !NOT_SOURCE.has(file) });
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "."], [...author, "commit", "-qm", "Snapshot"]])
    await run(git, args, repository);

  const app = await createApp(scratch, `git+${pathToFileURL(repository)}`);
  const { inWorker, inline } = JSON.parse(await run(process.execPath, ["server.js"], app));
  expect(inWorker).toMatchObject({ format: "jpeg", width: 1024, height: 1536, warnings: [] });
  expect(inWorker).toEqual(inline);
});
