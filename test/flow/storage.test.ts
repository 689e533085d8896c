import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { memoryStorage } from "../../src/flow/index.ts";
import { storageContract } from "../../src/flow/storage/contract.ts";
import { directoryStorage } from "../../src/flow/storage/directory/index.ts";
import { collect } from "../support/async.ts";
import { node, play, scratchFolder, testEngine } from "./support.ts";

const onceEach = (make) => {
  const made = {};
  return (name) => {
    made[name] ??= make();
    return made[name];
  };
};

describe("memory", () => {
  test.each(Object.entries(storageContract(onceEach(memoryStorage))))("%s", (_, run) => run());

  test("the contract catches a storage that lets every commit win", async () => {
    const contract = storageContract(onceEach(() => ({ ...memoryStorage(), commit: async () => true })));
    await expect(contract["lets one of several racing commits win"]()).rejects.toThrow("winners");
  });
});

describe("directory", () => {
  const folderOf = onceEach(scratchFolder);
  test.each(Object.entries(storageContract((name) => directoryStorage(folderOf(name)))))("%s", (_, run) => run());

  async function waitingRun() {
    const folder = scratchFolder();
    const { engine, id } = await play([node("user_a")], {}, { storage: directoryStorage(folder) });
    await engine.close();
    const file = path.join(folder, "runs", fs.readdirSync(path.join(folder, "runs"))[0]);
    return { id, file, engine: testEngine({ storage: directoryStorage(folder) }).engine };
  }

  test.each(['{"who', '{"whole":false,"writes":[]}\n', '{"whole":false,"writes":[]}\n{"format":1'])(
    "a commit cut short at %j is as if it had not begun",
    async (torn) => {
      const { id, file, engine } = await waitingRun();
      fs.appendFileSync(file, torn);
      await engine.tasks.reply((await engine.tasks.list())[0].id);
      expect((await engine.settled(id)).status).toBe("completed");
      expect(
        fs
          .readFileSync(file, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line)),
      ).toHaveLength(4);
    },
  );

  test("a damaged run, or one in a later format, is refused by name", async () => {
    const { id, file, engine } = await waitingRun();
    const text = fs.readFileSync(file, "utf8");
    fs.writeFileSync(file, text.replace('"format":1', '"format":2'));
    await expect(engine.cancel(id)).rejects.toThrow("stored in format 2");
    fs.writeFileSync(file, text.slice(20));
    await expect(engine.get(id)).rejects.toMatchObject({ code: "corrupt", message: expect.stringContaining(file) });
  });

  test("a forged reference cannot leave the blobs' folder", async () => {
    const { engine, file } = await waitingRun();
    await expect(engine.blobs.get({ __blob__: `../runs/${path.basename(file)}` })).rejects.toThrow(
      "A blob's id must be",
    );
  });

  test("a list of blobs passes over other files, and removes the drafts of writers that died", async () => {
    const folder = scratchFolder();
    const { blobs } = directoryStorage(folder);
    const [stale, fresh] = ["stale", "fresh"].map((id) => `${id}.${crypto.randomUUID()}.new`);
    for (const name of ["blob", "README", "notes.new", stale, fresh]) {
      fs.writeFileSync(path.join(folder, "blobs", name), "");
      if (name !== fresh) fs.utimesSync(path.join(folder, "blobs", name), 1, 1);
    }
    expect(await collect(blobs.list())).toEqual([{ id: "blob", storedAt: 1000 }]);
    expect(fs.readdirSync(path.join(folder, "blobs")).sort()).toEqual(["README", "blob", fresh, "notes.new"]);
  });

  test("a run stored in format 1 is read and finished", async () => {
    const folder = scratchFolder();
    fs.cpSync(new URL("fixtures/format-1", import.meta.url), folder, { recursive: true });
    const { engine, log } = testEngine({ storage: directoryStorage(folder) });
    const run = await engine.settled("stored");
    expect(run).toMatchObject({ status: "error", name: "format 1", answers: [{ by: "ana" }] });
    await engine.replay(run.errors[0].id, { fixed: true });
    await engine.tasks.reply(run.tasks[0].id, { approved: true });
    const { status, fields } = await engine.settled("stored");
    expect([status, log.sort()]).toEqual(["completed", ["in flight", "waited for b"]]);
    expect(fields).toMatchObject({ out: { a: 1, b: 2 }, fixed: true, approved: true, early: true });
    expect(await (await engine.blobs.get(fields.file)).text()).toBe("stored bytes");
  });

  test("processes killed with SIGKILL leave their runs to the next, which finishes them", async () => {
    const folder = scratchFolder();
    const calls = [];
    async function worker(callsToLive) {
      const child = spawn(process.execPath, [new URL("fixtures/worker.js", import.meta.url).pathname, folder], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      onTestFinished(() => void child.kill("SIGKILL"));
      let made = 0;
      child.stdout.on("data", (data) => {
        const lines = String(data).trim().split("\n");
        calls.push(...lines);
        made += lines.length;
        if (made >= callsToLive) child.kill("SIGKILL");
      });
      const [code, signal] = await once(child, "close");
      return signal ?? code;
    }
    expect([await worker(7), await worker(20)]).toEqual(["SIGKILL", "SIGKILL"]);
    expect(await Promise.all([worker(Infinity), worker(Infinity)])).toEqual([0, 0]);
    const { engine } = testEngine({ storage: directoryStorage(folder), worker: false });
    for (const id of ["a", "b", "c", "d"])
      expect(await engine.get(id)).toMatchObject({ status: "completed", fields: { n: 25 } });
    // Each kill repeats at most the one call that each run had in flight, under its own key.
    expect(new Set(calls).size).toBe(100);
    expect(calls.length).toBeLessThanOrEqual(108);
    expect(fs.readdirSync(path.join(folder, "due"))).toEqual([]);
  });
});
