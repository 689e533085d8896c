import { type BlobStore, type Change, follows, type RunSummary, type Storage, select } from "./storage.ts";

function memoryBlobs(): BlobStore {
  const blobs = new Map<string, { blob: Blob; storedAt: number }>();
  return {
    // A copy, since a Blob may stand for a file that later changes.
    write: async (id, blob) => void blobs.set(id, { blob: new Blob([await blob.arrayBuffer()]), storedAt: Date.now() }),
    read: async (id) => blobs.get(id)?.blob,
    delete: async (id) => void blobs.delete(id),
    async *list() {
      for (const [id, { storedAt }] of blobs) yield { id, storedAt };
    },
  };
}

/** Runs and blobs that last as long as this object does. Engines may share it. */
export function memoryStorage(): Storage {
  const runs = new Map<string, { summary: RunSummary; changes: Change[] }>();
  const unsettled = new Map<string, RunSummary>();
  const leased = new Set<string>();
  const listeners = new Set<(summary: RunSummary) => void>();
  return {
    blobs: memoryBlobs(),

    async changes(id, since) {
      const run = runs.get(id);
      if (!run) return undefined;
      const first = run.changes.length - (run.summary.revision - since);
      return { summary: run.summary, changes: run.changes.slice(Math.max(0, first)) };
    },

    async commit(summary, change) {
      const run = runs.get(summary.id);
      if (!follows(summary, run?.summary)) return false;
      const changes = run && !change.whole ? run.changes : [];
      changes.push(change);
      runs.set(summary.id, { summary, changes });
      if (summary.dueAt === null) unsettled.delete(summary.id);
      else unsettled.set(summary.id, summary);
      for (const listener of listeners) listener(summary);
      return true;
    },

    async list(query) {
      const all = query.dueBy === undefined ? Array.from(runs.values(), ({ summary }) => summary) : unsettled.values();
      return select(all, query).map((summary) => ({ ...summary }));
    },

    async remove(id) {
      runs.delete(id);
      unsettled.delete(id);
    },

    async lease(id) {
      if (leased.has(id)) return undefined;
      leased.add(id);
      return async () => void leased.delete(id);
    },

    watch(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
