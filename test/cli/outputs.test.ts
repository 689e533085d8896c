import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { folderWith, picture, statuses } from "./support.ts";

describe("an input is never overwritten", () => {
  test.each([
    "in -o in",
    "in/a.jpg -o in",
    "in/a.jpg -o in/a.jpg",
    "in/*.jpg -o alias",
    "in -o alias/../in/",
    "links -o in",
    "links/a.jpg -o links",
  ])("by %s", async (args) => {
    const here = await folderWith({ "in/a.jpg": 50 });
    fs.symlinkSync("in", here.at("alias"));
    fs.mkdirSync(here.at("links"));
    fs.symlinkSync("../in/a.jpg", here.at("links/a.jpg"));
    const { code, stderr } = await here.run(`${args} -w 10 --overwrite --force`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/a\.jpg is an input/)]);
    expect([await here.widths("in"), await here.widths("links")]).toEqual([{ "a.jpg": 50 }, { "a.jpg": 50 }]);
  });

  test("that is yet to be read, or is standard input, or was once an output", async () => {
    const here = await folderWith({ "a.jpg": 50, "a.webp": 60, "b.jpg": 70 });
    await here.run(". -o . -f webp --overwrite");
    await here.run("b.jpg b.webp -o . -f webp -w 10 --overwrite");
    const stdin = fs.openSync(here.at("a.jpg"));
    await here.run("-w 10 -o a.jpg", { stdio: [stdin, "pipe", "pipe"] });
    fs.closeSync(stdin);
    expect(await here.widths(".")).toMatchObject({ "a.jpg": 50, "a.webp": 60, "b.webp": 70 });
  });
});

describe("no output overwrites another", () => {
  test("a.jpg and a.png, which keep their names in later runs", async () => {
    const here = await folderWith({ "in/a.png": 12 });
    await here.run("in -f webp");
    await here.put("in/a.jpg", 11);
    expect((await here.run("in -f webp")).stderr).toMatch(/called a\.webp, so this is a\.jpg\.webp/);
    const expected = { "a.webp": 12, "a.jpg.webp": 11 };
    expect(await here.widths("out")).toEqual(expected);
    for (const name of here.list("out")) fs.rmSync(here.at(`out/${name}`));
    await here.run("in -f webp -q 50 --overwrite");
    expect(await here.widths("out")).toEqual(expected);
  });

  test("names that only some disks tell apart", async () => {
    const files = { "1/a.jpg": 11, "2/A.JPG": 12, "3/caf\u00e9.jpg": 13, "4/cafe\u0301.jpg": 14, "5/a.jpg": 15 };
    const here = await folderWith(files);
    expect((await here.run(Object.keys(files))).code).toBe(0);
    expect(Object.values(await here.widths("out")).sort()).toEqual([11, 12, 13, 14, 15]);
    expect(new Set(here.list("out").map((name) => name.normalize().toLowerCase())).size).toBe(5);
  });

  test("from processes that share a folder, or from standard input", async () => {
    const widths = [11, 12, 13, 14];
    const here = await folderWith(Object.fromEntries(widths.map((width) => [`${width}/image.jpg`, width])));
    const piped = [15, 16].map(async (width) => here.run("-o out", { input: await picture(width) }));
    await Promise.all([...widths.map((width) => here.run(`${width}`)), ...piped]);
    expect(Object.values(await here.widths("out")).sort()).toEqual([...widths, 15, 16]);
  });

  test("whose input has gone, unless it is the same picture or --overwrite says so", async () => {
    const here = await folderWith({ "card/a.jpg": 11, "other/a.jpg": 12, "third/a.jpg": 13 });
    await here.run("card");
    fs.renameSync(here.at("card"), here.at("moved"));
    await here.run("moved");
    expect(await here.widths("out")).toEqual({ "a.jpg": 11 });
    fs.rmSync(here.at("moved"), { recursive: true });
    await here.run("other");
    expect(Object.values(await here.widths("out")).sort()).toEqual([11, 12]);
    await here.run("third --overwrite");
    expect(await here.widths("out")).toMatchObject({ "a.jpg": 13 });
  });
});

test("files that are not pixmill's, or were edited since, stay until --overwrite", async () => {
  const here = await folderWith({ "in/a.jpg": 11, "in/b.jpg": 12, "out/a.jpg": 21, "out/z.jpg": 23 });
  await here.run("in");
  await here.put("out/b.jpg", 22);
  const { code, stderr } = await here.run("in --force");
  expect(stderr).toMatch(/a\.jpg was not written by pixmill.*\n.*b\.jpg has been changed since/);
  expect([code, await here.widths("out")]).toEqual([1, { "a.jpg": 21, "b.jpg": 22, "z.jpg": 23 }]);
  await here.run("in --overwrite");
  expect(await here.widths("out")).toEqual({ "a.jpg": 11, "b.jpg": 12, "z.jpg": 23 });
});

test("a link in the output folder is replaced, not written through", async () => {
  const here = await folderWith({ "a.jpg": 11, "kept/b.jpg": 21, "out/z.jpg": 23 });
  fs.symlinkSync("../kept/b.jpg", here.at("out/a.jpg"));
  await here.run("a.jpg --overwrite");
  expect([await here.widths("kept"), await here.widths("out")]).toMatchObject([{ "b.jpg": 21 }, { "a.jpg": 11 }]);
});

test.each([
  ["inside the input folder", "in/z/web", ["a.jpg", "z/b.jpg", "z/web/a.webp", "z/web/z/b.webp"]],
  ["that is the input folder", "in", ["a.jpg", "a.webp", "z/b.jpg", "z/b.webp"]],
])("outputs in a folder %s never come back as inputs", async (_, out, expected) => {
  const here = await folderWith({ "in/a.jpg": 11, "in/z/b.jpg": 12 });
  for (const quality of [50, 60]) {
    expect(statuses(await here.reports(`in -f webp -q ${quality} -o ${out}`))).toEqual({
      "in/a.jpg": "done",
      "in/z/b.jpg": "done",
    });
  }
  expect(here.list("in")).toEqual(expected);
});

test("an image's name as --out takes one image, and sets its format", async () => {
  const here = await folderWith({ "a.jpg": 50, "b.jpg": 60 });
  for (const width of [20, 10]) await here.run(`a.jpg -w ${width} -o new/small.webp`);
  expect(await here.widths("new")).toEqual({ "small.webp": 10 });
  expect(here.read("new/small.webp").toString("latin1", 8, 12)).toBe("WEBP");
  for (const out of ["c.jpg", "-"]) {
    expect(await here.run(`a.jpg b.jpg -o ${out}`)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/several/),
    });
  }
});

test("a file is the same whichever thread makes it", async () => {
  const here = await folderWith({ "in/a.jpg": 300, "in/b.png": 200, "in/c.webp": 100 });
  await here.run("in -w 90 -o chosen");
  await here.run("in -w 90 -o workers --workers 2");
  const contents = (folder) => here.list(folder).map((name) => here.read(`${folder}/${name}`));
  expect(contents("chosen")).toHaveLength(3);
  expect(contents("workers")).toEqual(contents("chosen"));
});
