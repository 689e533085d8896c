import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { distinctPaths } from "../../demo/chores/zip.ts";
import { busyTime, intoLanes } from "../../demo/model/spans.ts";

const entry = (folder, name) => ({ folder, file: { name } });

test("names in a zip differ on any disk", () => {
  const names = ["a.webp", "A.webp", "a (2).webp", "a.webp", "\u00e9.png", "e\u0301.png", "b?.png", "b*.png"];
  expect(distinctPaths(names.map((name) => entry("", name)))).toEqual([
    "a.webp",
    "A (2).webp",
    "a (2) (2).webp",
    "a (3).webp",
    "\u00e9.png",
    "e\u0301 (2).png",
    "b_.png",
    "b_ (2).png",
  ]);
});

test("a file in a zip never takes a folder's name, or leaves its own folder", () => {
  const entries = [entry("", "x.png"), entry("x.png/", "y.png"), entry("../", "..\\z.png"), entry("", "aux.png")];
  expect(distinctPaths(entries)).toEqual(["x (2).png", "x.png/y.png", "._/.._z.png", "_aux.png"]);
});

const spans = [
  { start: 10, end: 50 },
  { start: 12, end: 30 },
  { start: 29.9, end: 60 },
  { start: 100, end: Infinity },
];

test("a span goes to the lane that came free first, even if its end was heard of late", () => {
  expect(intoLanes(spans, 2)).toEqual([
    [spans[0], spans[3]],
    [spans[1], spans[2]],
  ]);
});

test("busy time counts overlaps once and pauses not at all", () => {
  expect(busyTime(spans, 105)).toBe(55);
});

test("the demo reaches pixmill only through its public entries", () => {
  const demo = path.resolve(import.meta.dirname, "../../demo");
  const sources = fs.readdirSync(demo, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const targets = sources.flatMap((file) =>
    [...fs.readFileSync(path.join(demo, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, target]) =>
      path.join(path.dirname(file), target),
    ),
  );
  expect(targets.length).toBeGreaterThan(20);
  expect(targets.filter((target) => target.startsWith(".."))).toEqual([]);
});
