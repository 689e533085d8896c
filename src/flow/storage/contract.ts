// What every storage must do, as tests that any runner can run.
import { createEngine } from "../engine/engine.ts";
import { tasks } from "../engine/participants.ts";
import { FORMAT } from "../interpreter/records.ts";
import { isSame, type Json } from "../json.ts";
import { define } from "../language/builder.ts";
import { memoryStorage } from "./memory.ts";
import type { BlobStore, Change, RunQuery, RunSummary, Storage } from "./storage.ts";

function check(what: string, actual: unknown, expected: unknown): void {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value ?? null));
  if (isSame(JSON.parse(a) as Json, JSON.parse(b) as Json)) return;
  throw new Error(`${what}: expected ${b.slice(0, 500)}, but got ${a.slice(0, 500)}.`);
}

function summary(id: string, revision: number, rest?: Partial<RunSummary>): RunSummary {
  const counts = { tasks: 0, errors: 0, timers: 0 };
  const times = { launchedAt: 1000, updatedAt: 1000, dueAt: null };
  return { format: FORMAT, id, nonce: "first", revision, name: "", status: "running", ...times, ...counts, ...rest };
}

const change = (value: unknown, whole = false): Change => ({
  whole,
  writes: [
    ["table", "key", value],
    ["table", "gone"],
  ],
});
const listed = async (storage: Storage, query: RunQuery) => (await storage.list(query)).map(({ id }) => id);

/** Each gets two connections to one empty storage. */
const STORAGE_TESTS: Record<string, (a: Storage, b: Storage) => Promise<void>> = {
  async "gives the changes since a revision"(a, b) {
    check("a run that is not there", await a.changes("run", 0), undefined);
    const changes = [change(1, true), change({ text: 'é\n"😀', list: [null, 0.1, []] }), change("x".repeat(200_000))];
    for (const [i, each] of changes.entries()) check("commit", await a.commit(summary("run", i + 1), each), true);
    for (const since of [0, 1, 2, 3]) {
      check(`since ${since}`, await b.changes("run", since), {
        summary: summary("run", 3),
        changes: changes.slice(since),
      });
    }
  },

  async "commits only what directly follows"(a, b) {
    check("a second revision first", await a.commit(summary("run", 2), change(0)), false);
    await a.commit(summary("run", 1), change(1, true));
    check("the same revision", await b.commit(summary("run", 1), change(0, true)), false);
    check("a gap", await b.commit(summary("run", 3), change(0)), false);
    check("another nonce", await b.commit(summary("run", 2, { nonce: "second" }), change(0)), false);
    check("the changes", (await a.changes("run", 0))?.changes, [change(1, true)]);
  },

  async "lets one of several racing commits win"(a, b) {
    for (const revision of [1, 2, 3]) {
      const entries = [a, b, a, b].map((storage, i) =>
        storage.commit(summary("run", revision), change(i, revision === 1)),
      );
      const won = await Promise.all(entries);
      check("winners", won.filter(Boolean).length, 1);
      check("the change", (await b.changes("run", revision - 1))?.changes, [change(won.indexOf(true), revision === 1)]);
    }
  },

  async "starts from a whole change"(a, b) {
    const changes = [change(1, true), change(2), change(3, true), change(4)];
    for (const [i, each] of changes.entries()) await a.commit(summary("run", i + 1), each);
    for (const since of [0, 1, 2]) check(`since ${since}`, (await b.changes("run", since))?.changes, changes.slice(2));
    check("since the whole one", (await b.changes("run", 3))?.changes, changes.slice(3));
  },

  async "keeps any ids apart"(a, b) {
    const ids = ["a", "A", "a/../b", "a b+&é:*?{}", ".", "__proto__", "x".repeat(1024)];
    for (const id of ids) check(`commit ${id}`, await a.commit(summary(id, 1), change(id, true)), true);
    for (const id of ids) check(id, (await b.changes(id, 0))?.changes, [change(id, true)]);
    check("the list", (await listed(b, {})).sort(), ids.sort());
  },

  async "lists the newest first, by pages and by what they hold"(a, b) {
    await a.commit(summary("a", 1, { launchedAt: 3, status: "error", errors: 1 }), change(0, true));
    await a.commit(summary("b", 1, { launchedAt: 2, status: "waiting", tasks: 2 }), change(0, true));
    await a.commit(summary("c", 1, { launchedAt: 2, tasks: 1, timers: 1 }), change(0, true));
    await a.commit(summary("d", 1, { launchedAt: 1 }), change(0, true));
    check("a page", await listed(b, { limit: 2 }), ["a", "c"]);
    check("the next", await listed(b, { after: { launchedAt: 2, id: "c" } }), ["b", "d"]);
    check("by status", await listed(b, { status: "running", limit: 2 }), ["c", "d"]);
    check("with tasks", await listed(b, { has: "tasks" }), ["c", "b"]);
    await a.commit(summary("a", 2, { launchedAt: 3, status: "completed" }), change(0));
    check("with errors", await listed(b, { has: "errors" }), []);
    check("a summary", await b.list({ status: "completed" }), [
      summary("a", 2, { launchedAt: 3, status: "completed" }),
    ]);
  },

  async "lists a run while it is due"(a, b) {
    for (const [i, dueAt] of [0, 5000, null, 4000, 4000, 0].entries()) {
      await a.commit(summary("run", i + 1, { dueAt }), change(0, i === 0));
      check(`due at ${dueAt}`, await listed(b, { dueBy: 4000 }), dueAt === null || dueAt > 4000 ? [] : ["run"]);
    }
  },

  async "removes a run, and lets its id be used again"(a, b) {
    await a.commit(summary("run", 1, { dueAt: 0 }), change(1, true));
    await a.commit(summary("run", 2, { dueAt: 0 }), change(2));
    await Promise.all([b.remove("run"), b.remove("never there")]);
    check("what is left", [await a.changes("run", 0), await a.list({}), await a.list({ dueBy: 1 })], [null, [], []]);
    check("a late commit", await a.commit(summary("run", 3), change(3)), false);
    await b.commit(summary("run", 1, { nonce: "second" }), change(4, true));
    check("the new run", (await a.changes("run", 0))?.changes, [change(4, true)]);
    check("to a reader of the old one", (await a.changes("run", 2))?.summary.nonce, "second");
  },

  async "leases a run to one holder at a time"(a, b) {
    const leases = await Promise.all([a.lease("run"), b.lease("run"), a.lease("run")]);
    const other = await b.lease("other");
    await Promise.all([...leases, other].map((release) => release?.()));
    const again = await b.lease("run");
    await again?.();
    check(
      "holders, another run, and after release",
      [leases.filter(Boolean).length, !!other, !!again],
      [1, true, true],
    );
  },

  async "carries a run from one engine to the next"(a, b) {
    const blobs = a.blobs ?? memoryStorage().blobs;
    const [first, second] = [a, b].map((storage) =>
      createEngine({ storage, blobs })
        .register("double", ({ fields }) => ({ n: fields.n * 2 }))
        .register("person", tasks),
    );
    try {
      const id = await first.launch(define("double", "person", define.wait("10ms"), "double"), { n: 1 });
      check("the first engine's status", (await first.settled(id)).status, "waiting");
      await first.close();
      await second.tasks.reply((await second.tasks.list())[0].id, { n: 5 });
      const { status, fields } = await second.settled(id);
      check("the end", { status, fields }, { status: "completed", fields: { n: 10 } });
    } finally {
      await Promise.all([first.close(), second.close()]);
    }
  },
};

async function testBlobs(a: BlobStore, b: BlobStore): Promise<void> {
  const bytes = Uint8Array.from({ length: 300_000 }, (_, i) => i * 7);
  const before = Date.now() - 60_000;
  await Promise.all([
    a.write("one", new Blob(["old"])),
    a.write("empty", new Blob([])),
    a.write("gone", new Blob(["x"])),
  ]);
  await a.write("one", new Blob([bytes]));
  await Promise.all([b.delete("gone"), b.delete("never-there")]);
  const read = new Uint8Array((await (await b.read("one"))?.arrayBuffer()) ?? []);
  check("the bytes", read.length === bytes.length && read.every((byte, i) => byte === bytes[i]), true);
  check("an empty blob and a deleted one", [(await b.read("empty"))?.size, !!(await a.read("gone"))], [0, false]);
  const found: [string, boolean][] = [];
  for await (const { id, storedAt } of b.list()) found.push([id, storedAt > before]);
  check("the list", found.sort(), [
    ["empty", true],
    ["one", true],
  ]);
}

/**
 * Tests by their titles; each rejects if it fails. `open(name)` connects to the storage of that name, which is empty
 * the first time that the name is given.
 */
export function storageContract(
  open: (name: string) => Storage | Promise<Storage>,
): Record<string, () => Promise<void>> {
  const tests: typeof STORAGE_TESTS = {
    ...STORAGE_TESTS,
    "keeps blobs, if it brings them": async (a, b) => a.blobs && b.blobs && testBlobs(a.blobs, b.blobs),
  };
  const run = async (test: (typeof tests)[string]) => {
    const name = `contract-${crypto.randomUUID()}`;
    const [a, b] = [await open(name), await open(name)];
    await test(a, b).finally(() => Promise.all([a.close?.(), b.close?.()]));
  };
  return Object.fromEntries(Object.entries(tests).map(([title, test]) => [title, () => run(test)]));
}
