import { once } from "node:events";
import fs from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { folderWith, picture, statuses } from "./support.ts";

const redone = async (here, args) =>
  (await here.reports(args))
    .filter(({ status }) => status !== "unchanged")
    .map(({ input, status }) => `${input} ${status}`);

async function manyPictures(count) {
  const bytes = await picture(300, "jpeg", 300);
  return folderWith(Object.fromEntries(Array.from({ length: count }, (_, index) => [`in/${index}.jpg`, bytes])));
}

test("a second run redoes only what has changed", async () => {
  const here = await folderWith({ "in/a.jpg": 50, "in/b.jpg": 60, "in/c.jpg": 70, "in/d.jpg": 80 });
  const first = await here.reports("in -w 30 --tag");
  expect(await here.reports("in -w 30 --tag")).toEqual(
    first.map((report) => ({ ...report, status: "unchanged", stages: [] })),
  );

  await here.put("in/a.jpg", 20);
  fs.rmSync(here.at("out/b.jpg"));
  fs.truncateSync(here.at("out/c.jpg"));
  await here.put("in/e.jpg", 10);
  expect(await redone(here, "in -w 30 --tag")).toEqual(["a", "b", "c", "e"].map((name) => `in/${name}.jpg done`));
  expect(await here.widths("out")).toEqual({ "a.jpg": 20, "b.jpg": 30, "c.jpg": 30, "d.jpg": 30, "e.jpg": 10 });

  expect(await redone(here, "in -w 30 --tag --force")).toHaveLength(5);
  expect(await redone(here, "in -w 15")).toHaveLength(5);
  expect(await here.widths("out")).toMatchObject({ "d.jpg": 15 });
});

test("an edit that keeps the size and the time is seen, as is one to a saved pipeline", async () => {
  const here = await folderWith({ "a.jpg": 50, "p.json": '["sepia"]' });
  fs.utimesSync(here.at("a.jpg"), 1000, 1000);
  await here.run("a.jpg -p p.json");
  await here.put("a.jpg", 50);
  fs.utimesSync(here.at("a.jpg"), 1000, 1000);
  expect(await redone(here, "a.jpg -p p.json")).toEqual(["a.jpg done"]);
  await here.put("p.json", '["grayscale"]');
  expect(await redone(here, "a.jpg -p p.json")).toEqual(["a.jpg done"]);
});

test("two formats share a folder, which may be copied, or lose its state", async () => {
  const here = await folderWith({ "a.jpg": 50 });
  for (const format of ["webp", "png"]) await here.run(`a.jpg -f ${format}`);
  fs.cpSync(here.at("out"), here.at("copy"), { recursive: true });
  for (const format of ["webp", "png"]) expect(await redone(here, `a.jpg -f ${format} -o copy`)).toEqual([]);
  fs.rmSync(here.at("out/.pixmill"), { recursive: true });
  expect(await redone(here, "a.jpg -f webp")).toEqual(["a.jpg done"]);
});

test("the state does not grow with the number of runs", async () => {
  const here = await folderWith({ "a.jpg": 90 });
  const lines = () =>
    fs
      .readdirSync(here.at("out/.pixmill/1"))
      .filter((name) => name !== "lock")
      .flatMap((page) => here.read(`out/.pixmill/1/${page}`).toString().match(/.+/g));
  for (const width of [10, 20, 30]) await here.run(`a.jpg -w ${width}`);
  expect(lines()).toHaveLength(2);
});

test.each(["kill", "fill"])("a %s at any write leaves whole files, and the next run finishes", async (fault) => {
  let nth = 1;
  for (; ; nth++) {
    // One output is replaced, and one is new.
    const here = await folderWith({ "in/a.jpg": 50 });
    await here.run("in -w 20");
    await here.put("in/b.jpg", 60);
    const { code, signal, stderr } = await here.run("in -w 10 --workers 0", { fault: `${fault} ${nth}` });
    if (code === 0) break;
    if (fault === "kill") expect(signal).toBe("SIGKILL");
    else expect(stderr).toMatch(/^pixmill: in.*no space left.*\n.*1 failed\n.*Stopped, because the disk/);
    for (const name of here.list("out").filter((file) => fault === "fill" || file !== ".pixmill-draft")) {
      expect(here.read(`out/${name}`).readUInt16BE(here.read(`out/${name}`).length - 2)).toBe(0xffd9);
    }
    expect((await here.run("in -w 10 --workers 0")).code).toBe(0);
    expect(await here.widths("out")).toEqual({ "a.jpg": 10, "b.jpg": 10 });
  }
  expect(nth).toBeGreaterThan(8);
});

test.each(["SIGINT", "SIGTERM", "SIGKILL"])("after %s a batch carries on where it stopped", async (sent) => {
  const here = await manyPictures(300);
  // Its reports are more than a pipe holds, and are not read, so it cannot finish first.
  const child = here.start("in -w 200 --tag --json");
  const stderr = text(child.stderr);
  await once(child.stdout, "readable");
  child.kill(sent);
  const ended = once(child, "close");
  child.stdout.on("data", () => {}).resume();
  expect((await ended)[1]).toBe(sent);
  expect((await stderr).includes("Run the same command again")).toBe(sent !== "SIGKILL");

  const after = Object.values(statuses(await here.reports("in -w 200 --tag")));
  expect(new Set(after)).toEqual(new Set(["unchanged", "done"]));
  expect(Object.values(await here.widths("out"))).toEqual(Array(300).fill(200));
});

test("a closed pipe ends it quietly", async () => {
  const here = await manyPictures(20);
  for (const args of ["in --json", "in/1.jpg -o -", "inspect in"]) {
    const child = here.start(args);
    child.stdout.destroy();
    const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, "close")]);
    expect([stderr, code]).toEqual(["", 141]);
  }
});
