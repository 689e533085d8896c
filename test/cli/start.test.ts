import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { folderWith, root } from "./support.ts";

/** A built clone, and what `npm start` does in it after setting up, which would take dist/ from the other suites. */
async function clone(files) {
  const here = await folderWith(files);
  for (const name of ["package.json", "scripts"]) fs.cpSync(path.join(root, name), here.at(name), { recursive: true });
  for (const name of ["dist", "node_modules"]) fs.symlinkSync(path.join(root, name), here.at(name), "junction");
  const start = (standing, ...args) =>
    promisify(execFile)(process.execPath, ["scripts/start.js", ...args], {
      cwd: here.cwd,
      env: { ...process.env, INIT_CWD: here.at(standing) },
    });
  return { ...here, start };
}

const REPORT = /kB, \d+% saved\n {2}tags: \w.*\n {2}stages: resize .* ms, vibrance .*, compress .*, tag /g;

test("takes the samples through the four stages, every time", async () => {
  const here = await clone();
  expect((await here.start(".")).stdout.match(REPORT)).toHaveLength(3);
  expect(await here.widths("out")).toEqual({ "meadow.jpg": 1024, "night.jpg": 1024, "sunset.jpg": 1024 });
  expect((await here.start(".", "--width", "500")).stdout.match(REPORT)).toHaveLength(3);
  expect(await here.widths("out")).toEqual({ "meadow.jpg": 500, "night.jpg": 500, "sunset.jpg": 500 });
});

test("takes files relative to where the user stands", async () => {
  const here = await clone({ "mine/my photo.jpg": 2000 });
  expect((await here.start("mine", "my photo.jpg")).stdout.match(REPORT)).toHaveLength(1);
  expect(await here.widths("out")).toEqual({ "my photo.jpg": 1024 });
  await expect(here.start("mine", "typo.jpg")).rejects.toThrow(/typo\.jpg: There is no such file/);
});
