import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeHeic } from "../plugins/heif-files.ts";
import { photo } from "../support/pictures.ts";
import { folderWith, picture, root } from "./support.ts";

const files = { "in/a.HEIC": writeHeic(photo(64, 48)), "in/b.avif": await picture(70, "avif"), "in/c.jpg": 80 };

test("HEIC, AVIF and JPEG XL need no flag", async () => {
  const here = await folderWith(files);
  expect((await here.run("in/c.jpg -w 50 -o in/d.jxl")).code).toBe(0);
  expect((await here.run("in -f avif --effort 0")).code).toBe(0);
  expect(await here.widths("out")).toEqual({ "a.avif": 64, "b.avif": 70, "c.avif": 80, "d.avif": 50 });
  expect((await here.reports("inspect in")).map(({ format }) => format)).toEqual(["heic", "avif", "jpeg", "jxl"]);
});

test("without its library, a format says what to install", async () => {
  const here = await folderWith({ ...files, "package.json": '{ "type": "module" }' });
  fs.cpSync(path.join(root, "dist"), here.at("dist"), { recursive: true });
  fs.cpSync(path.join(root, "node_modules/commander"), here.at("node_modules/commander"), { recursive: true });
  const run = (args) => spawnSync("node", ["dist/cli.js", ...args.split(" ")], { cwd: here.cwd, encoding: "utf8" });

  const writing = run("in -f jxl");
  expect(writing.stderr).toMatch(/^pixmill: JPEG XL needs a library.*npm install @jsquash\/jxl .*\n$/);
  expect([writing.status, fs.existsSync(here.at("out"))]).toEqual([1, false]);

  const reading = run("in");
  expect(reading.stderr).toMatch(/a\.HEIC: .*npm install libheif-js .*\n.*b\.avif: .*npm install @jsquash\/avif /);
  expect([reading.status, here.list("out")]).toEqual([1, ["c.jpg"]]);
  expect(run("inspect in/a.HEIC").stdout).toContain("heic 64x48");
});
