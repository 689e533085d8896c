import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { text } from "../../errors/rules.ts";
import { type Change, follows, matches, type RunSummary, type Storage, select } from "./storage.ts";

interface Schema extends DBSchema {
  runs: { key: string; value: RunSummary; indexes: { due: number; launched: [number, string] } };
  changes: { key: [id: string, revision: number]; value: Change };
  blobs: { key: string; value: { blob: Blob; storedAt: number } };
}

const changesAfter = (id: string, revision: number) => IDBKeyRange.bound([id, revision], [id, Infinity], true);

/** Runs and blobs in the browser. Tabs and workers that open the same name share them. */
export function indexedDbStorage(name = "pixmill-flow"): Storage {
  text(name, "The database's name");
  const prefix = `pixmill-flow/${encodeURIComponent(name)}`;
  let opened: Promise<IDBPDatabase<Schema>> | undefined;
  let announcer: BroadcastChannel | undefined;

  function database(): Promise<IDBPDatabase<Schema>> {
    opened ??= openDB<Schema>(name, 1, {
      upgrade(db) {
        const runs = db.createObjectStore("runs", { keyPath: "id" });
        // Null is not a key, so settled runs are not in this index.
        runs.createIndex("due", "dueAt");
        runs.createIndex("launched", ["launchedAt", "id"]);
        db.createObjectStore("changes");
        db.createObjectStore("blobs");
      },
      blocking: close,
      terminated: close,
    }).catch((error) => {
      opened = undefined;
      throw error;
    });
    return opened;
  }

  async function close(): Promise<void> {
    const closing = opened;
    announcer?.close();
    opened = announcer = undefined;
    (await closing)?.close();
  }

  /** A transaction that is flushed to the disk before it is done. */
  async function writing() {
    const transaction = (await database()).transaction(["runs", "changes", "blobs"], "readwrite", {
      durability: "strict",
    });
    // Its failure also fails the request that is being awaited.
    transaction.done.catch(() => {});
    return transaction;
  }

  return {
    close,

    blobs: {
      async write(id, blob) {
        const transaction = await writing();
        await Promise.all([transaction.objectStore("blobs").put({ blob, storedAt: Date.now() }, id), transaction.done]);
      },
      read: async (id) => (await (await database()).get("blobs", id))?.blob,
      delete: async (id) => (await database()).delete("blobs", id),
      async *list() {
        for (const id of await (await database()).getAllKeys("blobs")) {
          const stored = await (await database()).get("blobs", id);
          if (stored) yield { id, storedAt: stored.storedAt };
        }
      },
    },

    async changes(id, since) {
      const transaction = (await database()).transaction(["runs", "changes"]);
      const [summary, changes] = await Promise.all([
        transaction.objectStore("runs").get(id),
        transaction.objectStore("changes").getAll(changesAfter(id, since)),
        transaction.done,
      ]);
      return summary && { summary, changes };
    },

    async commit(summary, change) {
      const transaction = await writing();
      const [runs, changes] = [transaction.objectStore("runs"), transaction.objectStore("changes")];
      if (!follows(summary, await runs.get(summary.id))) return false;
      await Promise.all([
        change.whole && changes.delete(changesAfter(summary.id, 0)),
        changes.put(change, [summary.id, summary.revision]),
        runs.put(summary),
        transaction.done,
      ]);
      announcer ??= new BroadcastChannel(prefix);
      announcer.postMessage(summary);
      return true;
    },

    async list(query) {
      const { dueBy, after, limit = Infinity } = query;
      const { store } = (await database()).transaction("runs");
      if (dueBy !== undefined) return select(await store.index("due").getAll(IDBKeyRange.upperBound(dueBy)), query);
      const range = after && IDBKeyRange.upperBound([after.launchedAt, after.id], true);
      const found: RunSummary[] = [];
      for await (const { value } of store.index("launched").iterate(range, "prev")) {
        if (matches(value, query) && found.push(value) >= limit) break;
      }
      return found;
    },

    async remove(id) {
      const transaction = await writing();
      await Promise.all([
        transaction.objectStore("runs").delete(id),
        transaction.objectStore("changes").delete(changesAfter(id, 0)),
        transaction.done,
      ]);
    },

    lease: (id) =>
      new Promise((resolve, reject) => {
        const released: Promise<unknown> = navigator.locks
          .request(`${prefix}/${id}`, { ifAvailable: true }, (lock) => {
            if (!lock) return resolve(undefined);
            return new Promise((release) => resolve(async () => void (await Promise.all([release(true), released]))));
          })
          .catch(reject);
      }),

    watch(listener) {
      const channel = new BroadcastChannel(prefix);
      channel.onmessage = ({ data }) => listener(data);
      return () => channel.close();
    },
  };
}
