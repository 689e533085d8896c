// Removes finished runs and their blobs. The blobs go first, so a prune that is cut short is finished by the next.
import { boolean, fields, optional, type Rule, text } from "../../errors/rules.ts";
import { mapConcurrent } from "../../scheduler/map-concurrent.ts";
import { duration } from "../language/quantities.ts";
import { type BlobStore, listAll, type RunStatus, type RunSummary, type Storage } from "../storage/storage.ts";
import { checkFormat } from "./run.ts";

export interface PruneOptions {
  /** How long a completed or cancelled run is kept: a duration such as "30d". */
  olderThan: string;
  /** How long a blob that was put is safe, whatever refers to it. The default is "1h". */
  grace?: string;
  /** Also removes the blobs that no run refers to, once they are older than both durations. */
  orphans?: boolean;
}

/** How many of each were removed. */
export interface Pruned {
  runs: number;
  blobs: number;
}

/** A bare number is refused, since taking days for seconds would remove nearly everything. */
const milliseconds: Rule<number> = (value, name) => duration(text(value, name));
const pruneOptions = fields<{ olderThan: number; grace?: number; orphans?: boolean }>({
  olderThan: milliseconds,
  grace: optional(milliseconds),
  orphans: optional(boolean),
});

const FINISHED: RunStatus[] = ["completed", "cancelled"];
const HOUR = 3_600_000;
/** How far the clocks of the machines that launch runs may be behind this one. */
const CLOCK_SKEW = 60_000;
const WIDTH = 16;
const NEWCOMERS_PAGE = 200;
const DELETES_BETWEEN_LOOKS = 1000;
/** Also finds a reference that has been turned into text. */
const REFERENCE = /__blob__\\*":\\*"([\w-]+)/g;

/** A blob that a call made is named for the call's key, which starts with its run's nonce. */
const makerOf = (blob: string) => blob.slice(0, 36);

async function forEach<T>(items: Iterable<T> | AsyncIterable<T>, action: (item: T) => Promise<unknown>): Promise<void> {
  for await (const _ of mapConcurrent(items, action, { concurrency: WIDTH, ordered: false }));
}

function referencesIn(value: unknown): string[] {
  // A match would keep the whole text alive, and a copy does not.
  return structuredClone([...new Set(Array.from(JSON.stringify(value).matchAll(REFERENCE), ([, blob]) => blob))]);
}

/** The log is searched, since it still has the fields that were replaced. */
async function referencesOf(storage: Storage, id: string): Promise<string[]> {
  const stored = await storage.changes(id, 0);
  if (!stored) return [];
  checkFormat(stored.summary);
  // A call's params come from the rest of the run, or from a registration, which outlives it.
  const writes = stored.changes.flatMap(({ writes }) => writes);
  const isFinished = FINISHED.includes(stored.summary.status);
  return referencesIn(isFinished ? writes.filter(([table]) => table !== "calls" && table !== "tasks") : writes);
}

/** What the runs that stay need. */
class Needs {
  readonly #storage: Storage;
  readonly #expired: Map<string, unknown>;
  readonly #nonces = new Set<string>();
  readonly #blobs: Set<string>;
  #launchedSince = 0;

  constructor(storage: Storage, expired: Map<string, unknown>, kept: string[]) {
    this.#blobs = new Set(kept);
    this.#storage = storage;
    this.#expired = expired;
  }

  has(blob: string): boolean {
    return this.#blobs.has(blob) || this.#nonces.has(makerOf(blob));
  }

  /** Reads every run the first time, and after that the runs launched since. */
  async update(): Promise<void> {
    const now = Date.now();
    await forEach(this.#unread(), async ({ id, nonce }) => {
      for (const blob of await referencesOf(this.#storage, id)) this.#blobs.add(blob);
      this.#nonces.add(nonce);
    });
    this.#launchedSince = now - CLOCK_SKEW;
  }

  async *#unread(): AsyncGenerator<RunSummary> {
    for await (const run of listAll(this.#storage, {}, this.#launchedSince ? NEWCOMERS_PAGE : undefined)) {
      if (run.launchedAt < this.#launchedSince) return;
      if (!this.#expired.has(run.nonce) && !this.#nonces.has(run.nonce)) yield run;
    }
  }
}

async function findExpired(storage: Storage, finishedBy: number) {
  const expired = new Map<string, { id: string; blobs: string[] }>();
  for (const status of FINISHED) {
    await forEach(listAll(storage, { status }), async ({ id, nonce, updatedAt }) => {
      if (updatedAt <= finishedBy) expired.set(nonce, { id, blobs: await referencesOf(storage, id) });
    });
  }
  return expired;
}

/** The blobs that `inUse` refers to stay too. */
export async function prune(storage: Storage, store: BlobStore, inUse: unknown, given: PruneOptions): Promise<Pruned> {
  const { olderThan, grace = HOUR, orphans } = pruneOptions(given, "prune");
  const now = Date.now();
  const pruned = { runs: 0, blobs: 0 };
  const expired = await findExpired(storage, now - olderThan);
  if (expired.size === 0 && !orphans) return pruned;

  const referred = new Set([...expired.values()].flatMap(({ blobs }) => blobs));
  const doomed: string[] = [];
  const young = new Set<string>();
  for await (const { id, storedAt } of store.list()) {
    const isReferred = referred.has(id);
    const safeFor = isReferred ? grace : orphans ? Math.max(grace, olderThan) : Infinity;
    if (expired.has(makerOf(id)) || storedAt <= now - safeFor) doomed.push(id);
    else if (isReferred) young.add(id);
  }
  // A run stays as long as a blob of its own must, or nothing would be left to say that the blob may go.
  for (const [nonce, { blobs }] of expired) if (blobs.some((blob) => young.has(blob))) expired.delete(nonce);

  const needs = new Needs(storage, expired, referencesIn(inUse));
  if (doomed.length > 0) await needs.update();
  for (let start = 0; start < doomed.length; start += DELETES_BETWEEN_LOOKS) {
    await needs.update();
    const unneeded = doomed.slice(start, start + DELETES_BETWEEN_LOOKS).filter((blob) => !needs.has(blob));
    await forEach(unneeded, (blob) => store.delete(blob));
    pruned.blobs += unneeded.length;
  }
  await forEach(expired, async ([nonce, { id }]) => {
    // The id may have been freed and used again meanwhile.
    if ((await storage.changes(id, 0))?.summary.nonce !== nonce) return;
    await storage.remove(id);
    pruned.runs++;
  });
  return pruned;
}
