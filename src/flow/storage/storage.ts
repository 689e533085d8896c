import type { Carrier, CarrierHost } from "../engine/carrier.ts";
import type { Write } from "../interpreter/records.ts";

export const STATUSES = ["running", "waiting", "paused", "error", "completed", "cancelled"] as const;
export type RunStatus = (typeof STATUSES)[number];

/** What a storage knows of a run without reading its changes. */
export interface RunSummary {
  format: number;
  id: string;
  /** Tells the run from an earlier one that had the same id and was removed. */
  nonce: string;
  /** 1 for the first change, and one more for each after it. */
  revision: number;
  /** The definition's name. */
  name: string;
  status: RunStatus;
  launchedAt: number;
  updatedAt: number;
  /** When a worker is next needed: 0 for now, and null when the run has settled. */
  dueAt: number | null;
  /** How many of each are open. */
  tasks: number;
  errors: number;
  timers: number;
}

export interface Change {
  /** Whether it holds the whole run, so that the changes before it can be thrown away. The first always does. */
  whole: boolean;
  writes: readonly Write[];
}

export interface RunQuery {
  status?: RunStatus;
  has?: "tasks" | "errors" | "timers";
  /** Only runs that are due at or before this time. Workers ask this twice a second. */
  dueBy?: number;
  /** The last run of the page before. */
  after?: Pick<RunSummary, "launchedAt" | "id">;
  limit?: number;
}

export interface BlobStore {
  /** Replaces any blob with this id. A reader sees all of a blob, or none of it. */
  write(id: string, blob: Blob): Promise<void>;
  read(id: string): Promise<Blob | undefined>;
  delete(id: string): Promise<void>;
  list(): AsyncIterable<{ id: string; storedAt: number }>;
}

export type Release = () => Promise<void>;

/** Where runs are kept. `storageContract` tests all that is promised here. */
export interface Storage {
  /** Blobs that last as long as the runs do. Without them, the engine must be given some. */
  blobs?: BlobStore;
  /**
   * The run as it is now, and its changes after a revision, from the last whole one on. `known`, here and in `commit`,
   * is the caller's summary of that revision. It matters only to a storage that can lose commits which it has accepted.
   */
  changes(
    id: string,
    since: number,
    known?: RunSummary,
  ): Promise<{ summary: RunSummary; changes: Change[] } | undefined>;
  /** Stores both at once if `summary` directly follows the stored one, and says whether it did. */
  commit(summary: RunSummary, change: Change, known?: RunSummary): Promise<boolean>;
  /** Newest first. */
  list(query: RunQuery): Promise<RunSummary[]>;
  remove(id: string): Promise<void>;
  /** The right to advance a run, if no one has it. It lasts until it is released or its holder dies. */
  lease(id: string): Promise<Release | undefined>;
  /** Tells of other engines' commits, sooner than the next sweep would. Gives a function that stops it. */
  watch?(listener: (summary: RunSummary) => void): () => void;
  /** Queues of its own for calls and timers. Without them, the engine that leases a run does all of its work. */
  carrier?(host: CarrierHost): Carrier;
  /** Lets go of connections. A later call may open them again. */
  close?(): Promise<void>;
}

const PAGE = 10_000;

/** Every run that matches, a page at a time. */
export async function* listAll(storage: Storage, query: RunQuery = {}, limit = PAGE): AsyncGenerator<RunSummary> {
  for (let after: RunSummary | undefined; ;) {
    const page = await storage.list({ ...query, after, limit });
    yield* page;
    if (page.length < limit) return;
    after = page.at(-1);
  }
}

export function follows(next: RunSummary, stored: RunSummary | undefined): boolean {
  return stored ? next.revision === stored.revision + 1 && next.nonce === stored.nonce : next.revision === 1;
}

function newestFirst(a: NonNullable<RunQuery["after"]>, b: RunSummary): number {
  return b.launchedAt - a.launchedAt || (a.id < b.id ? 1 : -Number(a.id > b.id));
}

export function matches(summary: RunSummary, { status, has, dueBy, after }: RunQuery): boolean {
  return (
    (status === undefined || summary.status === status) &&
    (has === undefined || summary[has] > 0) &&
    (dueBy === undefined || (summary.dueAt !== null && summary.dueAt <= dueBy)) &&
    (after === undefined || newestFirst(after, summary) < 0)
  );
}

export function select(summaries: Iterable<RunSummary>, query: RunQuery): RunSummary[] {
  return [...summaries]
    .filter((summary) => matches(summary, query))
    .sort(newestFirst)
    .slice(0, query.limit);
}
