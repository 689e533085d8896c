import { boolean, bound, callback, fields, number, oneOf, options, rule, text } from "../../errors/rules.ts";
import type { Pool, WorkerPool } from "../../pool/pool.ts";
import { countCores } from "../../runtime/environment.ts";
import { checkDefinition, fetchDefinition } from "../definition.ts";
import type { RunEvent } from "../interpreter/step.ts";
import { checkExtent, toJsonObject } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import { refuse } from "../refusal.ts";
import { memoryStorage } from "../storage/memory.ts";
import { type BlobStore, type RunQuery, type RunSummary, STATUSES, type Storage } from "../storage/storage.ts";
import { Blobs } from "./blobs.ts";
import type { Carrier, CarrierHost } from "./carrier.ts";
import { type EngineEvent, Events } from "./events.ts";
import { createTasks, gather, type InboxQuery, inboxQuery } from "./inbox.ts";
import { LeaseCarrier } from "./lease-carrier.ts";
import { type Fields, type Participant, Participants, type RegisterOptions } from "./participants.ts";
import { type Pruned, type PruneOptions, prune } from "./retention.ts";
import type { Run } from "./run.ts";
import { missingRun, Runs } from "./runs.ts";
import { Sweeper } from "./sweeper.ts";
import { type RunError, type RunView, splitItemId, type Timer, viewErrors, viewRun, viewTimers } from "./views.ts";

export interface EngineOptions {
  /** In memory by default. */
  storage?: Storage;
  /** The storage's own by default. */
  blobs?: BlobStore;
  /** Where pipelines run. The shared pool by default. */
  pool?: Pool;
  /** With `false` the engine launches and inspects runs, and leaves running them to others. */
  worker?: boolean;
  /** The participant or subprocess to tell of each error that nothing handles. */
  onError?: string;
  /** Hears of failures outside any run, such as a full disk. The work is tried again. The default logs them. */
  onFault?: (error: unknown) => void;
}

export type ListQuery = Pick<RunQuery, "status" | "after" | "limit">;

const having = <T>(expected: string, method: string) =>
  rule<T>(expected, (value) => typeof Object(value)[method] === "function");

const engineOptions = options<EngineOptions>({
  storage: having("a storage", "commit"),
  blobs: having("a store of blobs", "write"),
  pool: having("a pool from createPool()", "stats"),
  worker: boolean,
  onError: text,
  onFault: callback,
});
const cursor = fields<NonNullable<RunQuery["after"]>>({ launchedAt: number(0), id: text });
const listQuery = options<ListQuery>({
  status: oneOf(STATUSES),
  limit: bound(1),
  after: (value, name) => cursor({ launchedAt: Object(value).launchedAt, id: Object(value).id }, name),
});
const runId = rule<string>(
  "text of 1 to 1024 characters, other than . and ..",
  (id) => typeof id === "string" && !/^\.{0,2}$/.test(id) && id.length <= 1024 && id.isWellFormed(),
);
const launchOptions = options<{ id?: string }>({ id: runId });

export class Engine {
  readonly blobs: Blobs;
  readonly tasks: ReturnType<typeof createTasks>;
  readonly errors = { list: (query?: InboxQuery): Promise<RunError[]> => this.#gather("errors", query, viewErrors) };
  readonly timers = { list: (query?: InboxQuery): Promise<Timer[]> => this.#gather("timers", query, viewTimers) };
  readonly #storage: Storage;
  readonly #blobStore: BlobStore;
  readonly #participants: Participants;
  readonly #carrier: Carrier | undefined;
  readonly #runs: Runs;
  readonly #sweeper: Sweeper;
  readonly #events = new Events();
  #closing: Promise<void> | undefined;

  constructor(given?: EngineOptions) {
    const settings = engineOptions(given, "createEngine");
    const {
      storage = memoryStorage(),
      blobs = storage.blobs,
      pool,
      worker = true,
      onError,
      onFault = console.error,
    } = settings;
    this.#storage = storage;
    this.#blobStore = blobs ?? refuse("This storage keeps no blobs. Give the engine blobs that last as long as it.");
    this.blobs = new Blobs(this.#blobStore);
    const participants = new Participants(this.blobs, pool);
    const fault = (error: unknown) => void (this.#closing || onFault(error));
    const lanes = (pool as WorkerPool | undefined)?.lanes ?? countCores();
    const host: CarrierHost = { worker, participants, lanes, fault, visit: (...request) => runs.visit(...request) };
    const carrier = storage.carrier?.(host) ?? (worker ? new LeaseCarrier(storage, host) : undefined);
    const runs: Runs = new Runs({
      storage,
      carrier,
      fault,
      world: { onError, participant: (name) => carrier?.describe(name) },
      onTurn: (run, notices, before) => {
        this.#events.publish(run, notices, before);
        this.#sweeper.check(run);
      },
    });
    this.#participants = participants;
    this.#carrier = carrier;
    this.#runs = runs;
    this.#sweeper = new Sweeper({ storage, runs, carrier, fault });
    this.tasks = createTasks({ runs, storage });
  }

  register(name: string | RegExp, participant: Participant, options?: RegisterOptions): this {
    this.#participants.register(name, participant, options);
    this.#carrier?.registered();
    return this;
  }

  /** Stores a new run and gives its id. If a run has that id already, nothing is started. */
  async launch(definition: Tree | URL, fields: Fields = {}, given?: { id?: string }): Promise<string> {
    const { id = crypto.randomUUID() } = launchOptions(given, "launch");
    const initial = toJsonObject(fields, "fields");
    for (const [name, value] of Object.entries(initial)) checkExtent(value, name);
    const tree = definition instanceof URL ? await fetchDefinition(definition) : checkDefinition(definition);
    await this.#runs.visit(id, { type: "launch", tree, fields: initial });
    return id;
  }

  async get(id: string): Promise<RunView | undefined> {
    const run = await this.#runs.visit(runId(id, "id"));
    return run.summary && viewRun(run);
  }

  /** Newest first. For the next page, pass the last run of this one as `after`. */
  async list(query?: ListQuery): Promise<RunSummary[]> {
    return this.#storage.list(listQuery(query, "list"));
  }

  /** Resolves when no call or timer of the run is pending. */
  async settled(id: string): Promise<RunView> {
    return this.#sweeper.settled(runId(id, "id"));
  }

  /** Calls in flight finish and tasks can be answered, but nothing further starts. */
  pause(id: string): Promise<void> {
    return this.#tell(id, { type: "pause" });
  }

  resume(id: string): Promise<void> {
    return this.#tell(id, { type: "resume" });
  }

  /** Stops the run, and runs its `on_cancel` handlers from the inside out. */
  cancel(id: string): Promise<void> {
    return this.#tell(id, { type: "cancel" });
  }

  /** Stops the run, and runs no handlers. */
  kill(id: string): Promise<void> {
    return this.#tell(id, { type: "kill" });
  }

  /** Runs the failed node again, with `fields` merged into those that it had. */
  async replay(errorId: string, fields: Fields = {}): Promise<void> {
    const { run, key } = splitItemId(errorId, "an error");
    await this.#tell(run, { type: "replay", key, fields: toJsonObject(fields, "fields") });
  }

  /** Cancels what is under a live node, named by its id or its place, and runs `tree` in its stead. */
  async reapply(id: string, nodeId: string, tree: Tree): Promise<void> {
    await this.#tell(id, { type: "reapply", node: text(nodeId, "nodeId"), tree: checkDefinition(tree) });
  }

  /** Kills the run if it is alive, and forgets it. Its blobs stay, since other runs may refer to them. */
  async remove(id: string): Promise<void> {
    await this.#runs.visit(runId(id, "id"), { type: "kill" });
    await this.#storage.remove(id);
    await this.#runs.visit(id);
  }

  /** Removes the runs that finished long enough ago, and those of their blobs that no other run refers to. */
  prune(options: PruneOptions): Promise<Pruned> {
    const params = this.#participants.all().map(({ params }) => params);
    return prune(this.#storage, this.#blobStore, params, options);
  }

  /** What this engine does from now on. It ends when the engine is closed. */
  events(): ReadableStream<EngineEvent> {
    return this.#events.open();
  }

  /** Starts no more calls, lets those in flight finish, and closes. `close` cuts it short. */
  async drain(): Promise<void> {
    await this.#carrier?.drain();
    await this.close();
  }

  /** Stops work here. Unfinished runs stay in the storage, for the next engine. */
  close(): Promise<void> {
    // No call is started from now on, though those in flight are not waited for.
    this.#carrier?.drain();
    this.#closing ??= Promise.all([this.#sweeper.close(), this.#runs.close()]).then(async () => {
      await this.#carrier?.close();
      this.#events.close();
      await this.#storage.close?.();
    });
    return this.#closing;
  }

  async #tell(id: string, event: RunEvent): Promise<void> {
    if (!(await this.#runs.visit(runId(id, "id"), event)).summary) throw missingRun(id);
  }

  async #gather<T>(has: RunQuery["has"], query: InboxQuery | undefined, itemsOf: (run: Run) => T[]) {
    return gather({ runs: this.#runs, storage: this.#storage }, has, inboxQuery(query, "list"), itemsOf);
  }
}

export const createEngine = (options?: EngineOptions) => new Engine(options);
