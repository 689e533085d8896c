import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { folderWith, picture, statuses } from "./support.ts";

test("a folder gives its images, in their sub-folders, and nothing else", async () => {
  const here = await folderWith({
    "in/a.JPG": 11,
    "in/deep/er/b.png": 12,
    "in/album.jpg/c.jpeg": 13,
    "in/notes.txt": "text",
    "in/._a.JPG": "a resource fork",
    "in/.cache/d.jpg": 14,
  });
  execFileSync("mkfifo", [here.at("in/pipe.jpg")]);
  const { code, stderr } = await here.run("in -o web");
  expect(stderr).toMatch(/^3 images written to web .*2 other files ignored\n$/);
  expect(code).toBe(0);
  expect(await here.widths("web")).toEqual({ "a.JPG": 11, "album.jpg/c.jpeg": 13, "deep/er/b.png": 12 });
});

test("several folders keep their names", async () => {
  const here = await folderWith({ "x/a.jpg": 11, "y/a.jpg": 12, "b.jpg": 13 });
  await here.run("x/ y b.jpg b.jpg");
  expect(await here.widths("out")).toEqual({ "x/a.jpg": 11, "y/a.jpg": 12, "b.jpg": 13 });
});

test("links are followed, and loops are not", async () => {
  const here = await folderWith({ "in/sub/a.jpg": 11, "far/b.jpg": 12, "stray.jpg": 13 });
  const links = { "in/far": "../far", "far/back": "../in", "in/sub/up": "../..", "in/c.jpg": "../far/b.jpg" };
  const broken = { "in/self": "self", "in/gone.jpg": "nothing" };
  for (const [name, target] of Object.entries({ ...links, ...broken })) fs.symlinkSync(target, here.at(name));
  expect((await here.run("in")).stderr).toMatch(/gone\.jpg: It is a link to nothing.*\n.*1 failed/);
  expect(await here.widths("out")).toEqual({ "sub/a.jpg": 11, "far/b.jpg": 12, "c.jpg": 12 });
});

test.each([
  ["in/*.jpg", ["A.JPG"]],
  ["in/**/*.{jpg,png}", ["2024/b.png", "2024/deep/c.jpg", "A.JPG", "old/d.jpg"]],
  ["in/20*", ["2024/b.png", "2024/deep/c.jpg"]],
  ["./in/*/*.jpg", ["old/d.jpg"]],
  ["in/**/deep/", ["2024/deep/c.jpg"]],
  ["Trip (2024)/*.jpg", ["e.jpg"]],
  ["[old]/*.jpg", ["f.jpg"]],
])("the glob %s", async (glob, expected) => {
  const names = ["in/A.JPG", "in/2024/b.png", "in/2024/deep/c.jpg", "in/old/d.jpg", "Trip (2024)/e.jpg", "[old]/f.jpg"];
  const here = await folderWith(Object.fromEntries(names.map((name) => [name, 10])));
  expect((await here.run([glob])).code).toBe(0);
  expect(here.list("out")).toEqual(expected);
});

test("odd names are kept as they are, and printed harmlessly", async () => {
  const names = [
    "-w.jpg",
    "a b.jpg",
    "[1].jpg",
    "*.jpg",
    "line\nbreak.jpg",
    "\x1b[2J\x9b\u202e.jpg",
    `${"é".repeat(125)}.jpg`,
  ];
  const here = await folderWith({
    ...Object.fromEntries(names.map((name) => [name, 10])),
    "1.jpg": 11,
    "\x1b]0;.jpg": "",
  });
  const verbose = await here.run(["-v", "--", ...names, "\x1b]0;.jpg"]);
  expect(here.list("out")).toEqual(names.toSorted());
  expect(verbose.stdout).toContain("line\\u000abreak.jpg");
  expect(verbose.stderr).toContain("\\u001b]0;.jpg: This is an empty file");

  const json = await here.run(["--json", "--", ...names]);
  expect(json.stdout.match(/.+/g).map((line) => JSON.parse(line).input)).toEqual(names);
  expect(verbose.stdout + verbose.stderr + json.stdout).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
});

test("the format is read from the bytes, and the name follows it", async () => {
  const here = await folderWith({ "really-png.jpg": await picture(11, "png"), download: await picture(12) });
  await here.run("really-png.jpg download");
  expect(await here.widths("out")).toEqual({ "really-png.png": 11, "download.jpg": 12 });
});

test("a bad file fails alone, and the exit status says so", async () => {
  const whole = await picture(200, "jpeg", 200);
  const here = await folderWith({
    "in/a.jpg": whole.subarray(0, whole.length >> 1),
    "in/b.jpg": whole,
    "in/c.png": "text",
  });
  const reports = await here.reports("in missing.jpg *.gif");
  expect(reports.map(({ status, error }) => error?.code ?? status)).toEqual([
    "truncated",
    "done",
    "unsupported",
    "invalid-option",
    "invalid-option",
  ]);
  expect(await here.run("in --quiet")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^(pixmill: in.*\n){2}$/),
  });
  expect(statuses(await here.reports("in/a.jpg --partial"))).toEqual({ "in/a.jpg": "done" });
});

test("finding no images is a failure", async () => {
  const here = await folderWith({ "in/notes.txt": "text" });
  expect(await here.run("in")).toMatchObject({ code: 1, stderr: expect.stringMatching(/no images in in\./) });
});

test("inspect reads headers", async () => {
  const here = await folderWith({ "in/a.jpg": 11, "in/b.png": 12, "in/c.gif": "text" });
  const { code, stdout, stderr } = await here.run("inspect in");
  expect(stdout).toMatch(/^in\/a.jpg: jpeg 11x40, \d+ B\nin\/b.png: png 12x40, .*alpha\n$/);
  expect([code, stderr]).toEqual([1, expect.stringContaining("in/c.gif")]);
  expect(await here.reports("inspect in/a.jpg")).toMatchObject([{ input: "in/a.jpg", format: "jpeg", width: 11 }]);
  expect((await here.run("inspect -", { input: here.read("in/b.png") })).stdout).toMatch(/^-: png 12x40/);
});
