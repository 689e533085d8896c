import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";

/** A folder of src/ may import from itself and from those after it. index.ts is the public entry. */
const LAYERS = [
  "cli",
  "edge",
  "flow",
  "plugins",
  "index.ts",
  "pipeline",
  "pool",
  "worker",
  "ops",
  "codecs",
  "image",
  "wasm",
  "scheduler",
  "runtime",
  "errors",
];

const source = path.resolve(import.meta.dirname, "../src");
const files = fs.readdirSync(source, { recursive: true }).filter((file) => file.endsWith(".ts"));
const folderOf = (file) => file.split(path.sep)[0];

const imports = files.flatMap((file) =>
  [...fs.readFileSync(path.join(source, file), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
    .map(([, target]) => ({ file, target: path.join(path.dirname(file), target) }))
    .filter(({ target }) => folderOf(target) !== ".." && file.includes(path.sep)),
);

test("every folder has its place among the layers", () => {
  expect(files.filter((file) => file.includes(path.sep) && !LAYERS.includes(folderOf(file)))).toEqual([]);
});

test("imports point down", () => {
  expect(imports.length).toBeGreaterThan(100);
  expect(
    imports.filter(({ file, target }) => LAYERS.indexOf(folderOf(target)) < LAYERS.indexOf(folderOf(file))),
  ).toEqual([]);
});
