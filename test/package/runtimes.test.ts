import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findProgram } from "../support/programs.ts";
import { packagedBun, packagedDeno, startWorkerd } from "../support/servers.js";
import { createApp, createScratch, pack, root, run } from "./install.ts";

const deno = packagedDeno ?? findProgram("deno", "npm ci");
const bun = packagedBun ?? findProgram("bun", "npm ci");
const scratch = createScratch();
let tarball = "";
let app = "";
let inNode = null;
let expected = null;

beforeAll(async () => {
  tarball = await pack(scratch);
  app = await createApp(scratch, tarball);
  inNode = JSON.parse(await run(process.execPath, ["server.js"], app));
  expected = inNode.inline;
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const everyWay = () => ({ inWorker: expected, inline: expected, byDefault: expected, workers: 1 });

test("Node runs the main job in a worker and inline, and then exits", () => {
  expect(expected).toMatchObject({ format: "jpeg", width: 1024, height: 1536, warnings: [] });
  expect(expected.tags).toContain("portrait");
  expect(inNode).toEqual(everyWay());
});

test.skipIf(!deno)("Deno gives the same bytes", async () => {
  expect(JSON.parse(await run(deno, ["run", "--allow-read", "--no-prompt", "server.js"], app))).toEqual(everyWay());
});

test.skipIf(!bun)("Bun gives the same bytes", async () => {
  expect(JSON.parse(await run(bun, ["server.js"], app))).toEqual(everyWay());
});

test("a server that esbuild has made one file of gives the same bytes", async () => {
  const outfile = path.join(scratch, "server.mjs");
  const entryPoints = [path.join(app, "server.js")];
  await build({ entryPoints, outfile, bundle: true, minify: true, platform: "node", format: "esm" });
  expect(JSON.parse(await run(process.execPath, [outfile], app))).toEqual(everyWay());
});

test("CommonJS can require it", async () => {
  const code = `require("pixmill").pipeline().resize({ width: 9 }).run(fs.readFileSync("photo.jpg"))
    .then(({ width }) => console.log(String(width)))`;
  expect(await run(process.execPath, ["-e", code], app)).toBe("9");
});

test.each([
  ["publint", ["run", "--strict"]],
  ["attw", ["--profile", "esm-only", "--no-definitely-typed"]],
])("%s finds no fault in the tarball", async (tool, args) => {
  const checked = run(process.execPath, [path.join(root, "node_modules/.bin", tool), ...args, tarball], scratch);
  const fault = await checked.then(
    () => undefined,
    (error) => error.stdout || error,
  );
  expect(fault).toBeUndefined();
});

test("the types compile in a strict project that has no others", async () => {
  const tsc = path.join(root, "node_modules/typescript/bin/tsc");
  const settings = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  expect(
    await run(process.execPath, [tsc, ...settings, "typed.mts"], app).catch((error) => error.stdout || error),
  ).toBe("");
});

describe.each([[[]], [["nodejs_compat"]]])("workerd with the flags %j", (compatibilityFlags) => {
  let server = null;
  const post = (route) =>
    fetch(server.origin + route, { method: "POST", body: fs.readFileSync(path.join(app, "photo.jpg")) });

  beforeAll(async () => {
    server = await startWorkerd(path.join(app, "edge.js"), { compatibilityFlags });
  });

  afterAll(() => server?.close());

  test("gives the same bytes to requests that overlap", async () => {
    const outcomes = await Promise.all([1, 2, 3].map(async () => (await post("/")).json()));
    expect(outcomes).toEqual([expected, expected, expected]);
  });

  test("limits a job to 80 MB", async () => {
    expect(await (await post("/huge")).text()).toContain("the limit is 80 MB");
  });

  test("is not blocked by a job that the runtime dropped", async () => {
    expect(await (await post("/abandon")).text()).toBe("abandoned");
    expect(await (await post("/")).json()).toEqual(expected);
  });
});
