import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { text } from "../../../errors/rules.ts";
import { follows, type RunSummary, type Storage, select } from "../storage.ts";
import { directoryBlobs } from "./blobs.ts";
import { syncFolder } from "./files.ts";
import { tryLock, withLock } from "./lock.ts";
import { readLog, writeLog } from "./log.ts";

export { directoryBlobs };

const FILES_BETWEEN_RESTS = 200;

/** An id may be any text, and a file system may ignore case. */
const nameOf = (id: string) => createHash("sha256").update(id).digest("hex").slice(0, 32);

/** Runs and blobs in a folder, which processes may share. Every commit is flushed to the disk. */
export function directoryStorage(folder: string): Storage {
  const root = path.resolve(text(folder, "The folder"));
  const [runs, due, locks] = ["runs", "due", "locks"].map((name) => path.join(root, name));
  for (const inner of [runs, due, locks]) fs.mkdirSync(inner, { recursive: true });
  const logOf = (name: string) => path.join(runs, `${name}.jsonl`);

  // An unsettled run has an empty file named for its due time, so that a sweep reads no other runs. It is made before
  // the commit that needs it and removed after the one that ends it, so a crash can leave one too many, never too few.
  const markerOf = (summary?: RunSummary) =>
    summary && summary.dueAt !== null ? path.join(due, `${nameOf(summary.id)}@${summary.dueAt}`) : undefined;

  /** A damaged run is reported to whoever asks for it, and does not hide the others. */
  function summaryOf(name: string): RunSummary | undefined {
    try {
      return readLog(logOf(name))?.summary;
    } catch (error) {
      if (Object(error).code !== "corrupt") throw error;
    }
  }

  function summaryIfMarked(marker: string): RunSummary | undefined {
    const [name] = marker.split("@");
    const file = path.join(due, marker);
    const summary = summaryOf(name);
    if (markerOf(summary) === file) return summary;
    const unlock = tryLock(path.join(locks, name));
    try {
      const isDamaged = !summary && fs.existsSync(logOf(name));
      if (unlock && !isDamaged && markerOf(summaryOf(name)) !== file) fs.rmSync(file, { force: true });
    } finally {
      unlock?.();
    }
  }

  return {
    blobs: directoryBlobs(path.join(root, "blobs")),

    async changes(id, since) {
      const tail = readLog(logOf(nameOf(id)), since);
      return tail && { summary: tail.summary, changes: tail.changes };
    },

    commit(summary, change) {
      const name = nameOf(summary.id);
      return withLock(path.join(locks, name), async () => {
        const stored = readLog(logOf(name));
        if (!follows(summary, stored?.summary)) return false;
        const [before, after] = [markerOf(stored?.summary), markerOf(summary)];
        if (after && after !== before) {
          fs.writeFileSync(after, "");
          await syncFolder(due);
        }
        await writeLog(logOf(name), stored?.length ?? 0, summary, change);
        if (before && after !== before) fs.rmSync(before, { force: true });
        return true;
      });
    },

    async list(query) {
      const { dueBy } = query;
      const files = await fs.promises.readdir(dueBy === undefined ? runs : due);
      const wanted = files.filter((file) =>
        dueBy === undefined ? file.endsWith(".jsonl") : Number(file.split("@")[1]) <= dueBy,
      );
      const summaries: RunSummary[] = [];
      for (const [index, file] of wanted.entries()) {
        const summary = dueBy === undefined ? summaryOf(path.basename(file, ".jsonl")) : summaryIfMarked(file);
        if (summary) summaries.push(summary);
        if (index % FILES_BETWEEN_RESTS === FILES_BETWEEN_RESTS - 1) await setImmediate();
      }
      return select(summaries, query);
    },

    remove(id) {
      const name = nameOf(id);
      return withLock(path.join(locks, name), async () => {
        for (const file of [logOf(name), markerOf(summaryOf(name))]) if (file) fs.rmSync(file, { force: true });
      });
    },

    async lease(id) {
      const unlock = tryLock(path.join(locks, `${nameOf(id)}.lease`));
      return unlock && (async () => unlock());
    },
  };
}
