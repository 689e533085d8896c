// Runs the shell examples of docs/command.md, in order, in one folder. A comment `# => text` promises that text.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cli, folderWith, picture, root } from "./support.ts";

const manual = fs.readFileSync(path.join(root, "docs/command.md"), "utf8");
const PRELUDE = 'exec 2>&1; pixmill() { "$NODE" "$CLI" "$@"; }\n';

test("the examples do what they say", async () => {
  const here = await folderWith({
    "photo.jpg": await picture(1600, "jpeg", 1200),
    "logo.png": await picture(200, "png", 100),
    "photos/a.jpg": await picture(1600, "jpeg", 1200),
    "photos/b.jpg": await picture(600, "jpeg", 900),
    "photos/c.jpg": await picture(320, "jpeg", 240),
  });
  const env = { ...process.env, NODE: process.execPath, CLI: cli };
  const blocks = [...manual.matchAll(/^```(?:sh|json file=(.*))\n([\s\S]*?)^```/gm)];
  expect(blocks.length).toBeGreaterThan(5);
  for (const [, file, code] of blocks) {
    if (file) await here.put(file, code);
    else {
      const { stdout } = await promisify(execFile)("sh", ["-ec", PRELUDE + code], { cwd: here.cwd, env });
      let rest = stdout.replace(/\s+/g, " ");
      for (const [, promised] of code.matchAll(/# => (.*)/g)) {
        expect(rest).toContain(promised);
        rest = rest.slice(rest.indexOf(promised) + promised.length);
      }
    }
  }
  expect((await here.run("inspect thumbnail.jpg")).stdout).toContain("jpeg 200x150");
  expect(await here.widths("web")).toEqual({ "a.webp": 1024, "b.webp": 600, "c.webp": 320 });
  expect(await here.widths("old")).toMatchObject({ "a.jpg": 640 });
});

test("every flag is described", async () => {
  const { stdout } = await (await folderWith()).run("--help");
  const flags = stdout.match(/--(?!help|version)[a-z-]+/g);
  expect(flags.length).toBeGreaterThan(30);
  expect(flags.filter((flag) => !manual.includes(`\`${flag}`))).toEqual([]);
});
