import { readerOf } from "../codecs/lookup.ts";
import type { Plugin } from "../codecs/plugin.ts";
import type { PluginLink } from "../codecs/plugin-link.ts";
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { bound, callback, integer, options } from "../errors/rules.ts";
import type { Limits } from "../image/limits.ts";
import { workerScript } from "../runtime/assets.ts";
import { countCores, isEdge, server, setBackgroundTimeout } from "../runtime/environment.ts";
import { type AnyWorker, hasWorkers, startWorker } from "../runtime/threads.ts";
import { LONGEST_TIMER } from "../scheduler/retry.ts";
import type { Scope } from "../scheduler/scope.ts";
import { type Description, describe } from "../worker/describe.ts";
import type { JobResult } from "../worker/job.ts";
import { Admission, Ticket } from "./admission.ts";
import { bytesOf, type ImageData, type Input, isPixels } from "./input.ts";
import { InlineLane, kernels, type Order, type StageOrder } from "./lane.ts";
import { Leases } from "./leases.ts";
import { checkPlugins, linkPlugins } from "./plugins.ts";
import { WorkerLane } from "./worker-lane.ts";

export interface PoolOptions {
  /** The most workers. The default is the core count; 0 runs jobs on the calling thread. */
  workers?: number;
  /** Bytes that the jobs in flight may hold together, inputs included. */
  memory?: number;
  /** Plug-in codecs, such as `heic` from "pixmill/codecs/heic". */
  codecs?: readonly Plugin[];
  /** Starts a worker from a file of your own, which calls `serve` from "pixmill/worker". */
  createWorker?: () => AnyWorker;
  /** Milliseconds after which an idle worker is let go. */
  idleTimeout?: number;
  /** Milliseconds for which a busy worker may give no sign of life before it counts as dead. */
  maxSilence?: number;
}

export interface PoolStats {
  /** Workers that are alive, busy or not. */
  workers: number;
  running: number;
  waiting: number;
  /** Bytes set aside for the jobs in flight. */
  memory: number;
}

export interface Pool {
  stats(): PoolStats;
  /** Lets the workers go, each as soon as it is idle. A later job starts one again. */
  close(): void;
}

const MEGABYTE = 2 ** 20;
export const EDGE_MEMORY = 80 * MEGABYTE;
const DEFAULT_MEMORY = isEdge ? EDGE_MEMORY : (server ? 2048 : 512) * MEGABYTE;
/** A stream of unknown length is first given this much of the memory. */
const STREAM_SHARE = 1 / 256;
/** The largest input that a pool's first job may take on the calling thread. */
const LARGEST_HEAD_START = 8 * MEGABYTE;
const IDLE_TIMEOUT = 10_000;
/** Image jobs answer every few milliseconds. The user's code, and a worker's start, may rightly take far longer. */
const JOB_SILENCE = 10_000;
const USER_SILENCE = 60_000;

const checkOptions = options<PoolOptions>({
  workers: integer(0),
  memory: bound(1),
  codecs: checkPlugins,
  createWorker: callback,
  idleTimeout: integer(0, LONGEST_TIMER),
  maxSilence: integer(1, LONGEST_TIMER),
});

/** A worker, or the calling thread. `warning` says why it is not the worker that was wanted. */
interface Seat {
  lane?: WorkerLane | InlineLane;
  warning?: string;
  cancelRetirement?(): void;
}

export class WorkerPool implements Pool {
  /** How many jobs run at once. */
  readonly lanes: number;
  readonly #options: PoolOptions;
  readonly #createWorker: (() => AnyWorker) | undefined;
  readonly #admission: Admission;
  readonly #leases = isEdge ? new Leases() : undefined;
  readonly #workers = new Set<WorkerLane>();
  /** The last one used is used first, so that the others can retire. */
  readonly #idle: Seat[] = [];
  #closing = false;
  #headStart: boolean;

  /** With `headStart`, the first job does not wait for a worker, which takes about as long to start as a photo does. */
  constructor(settings?: PoolOptions, { headStart = false } = {}) {
    this.#headStart = headStart;
    this.#options = checkOptions(settings, "createPool");
    const script = hasWorkers ? workerScript : undefined;
    const startOwn = script ? () => startWorker(script, { selfContained: true }) : undefined;
    const { createWorker = startOwn, memory = DEFAULT_MEMORY } = this.#options;
    const workers = createWorker ? (this.#options.workers ?? countCores()) : 0;
    this.#createWorker = workers > 0 ? createWorker : undefined;
    this.lanes = Math.max(workers, 1);
    this.#admission = new Admission(memory, this.lanes);
  }

  get memory(): number {
    return this.#admission.memory;
  }

  stats(): PoolStats {
    const { lanesInUse, inputGate, admitted, inputBytes, planBytes } = this.#admission;
    return {
      workers: [...this.#workers].filter(({ dead }) => !dead).length,
      running: lanesInUse,
      waiting: inputGate.waiting + admitted.size - lanesInUse,
      memory: inputBytes + planBytes,
    };
  }

  close(): void {
    this.#closing = true;
    for (const seat of [...this.#idle]) this.#retire(seat);
  }

  /** Reads an input in its turn, for a look at its header. */
  read(input: Input, limits: Limits, scope: Scope): Promise<ImageData> {
    return this.#withTicket(scope, (ticket) => this.#admit(input, limits, ticket, scope));
  }

  /** What a header says. It is read on this thread, unless only a worker file's own plug-ins may know the format. */
  describe(data: ImageData, limits: Limits, scope: Scope): Promise<Description> {
    const plugins = this.#link(limits, scope, new Set());
    const mayBeServed = this.#options.createWorker && !isPixels(data) && !readerOf(data);
    if (!mayBeServed) return describe(data, limits, plugins);
    return this.#withTicket(scope, async (ticket) => {
      await ticket.admit(data.length, false);
      await ticket.takeLane(data.length);
      return this.#withLane(scope, undefined, (lane) =>
        lane instanceof InlineLane
          ? describe(data, limits, plugins)
          : lane.describe(data, limits, plugins, scope, this.#options.maxSilence ?? JOB_SILENCE),
      );
    });
  }

  run(order: Order): Promise<JobResult> {
    const { input, job, scope } = order;
    return this.#withTicket(scope, async (ticket) => {
      const data = await this.#admit(input, job.limits, ticket, scope);
      const { length } = bytesOf(data);
      await ticket.takeLane(length);
      const work = async (lane: WorkerLane | InlineLane, warning?: string) => {
        order.onStart?.();
        const warnings = new Set(warning ? [warning] : []);
        const plugins = this.#link(job.limits, scope, warnings, lane instanceof InlineLane);
        const result = await lane.run(order, ticket, plugins, this.#options.maxSilence ?? JOB_SILENCE);
        result.warnings.push(...warnings);
        return result;
      };
      const runsHere = this.#headStart && length <= LARGEST_HEAD_START;
      this.#headStart = false;
      return runsHere ? work(new InlineLane()) : this.#withLane(scope, kernels, work);
    });
  }

  /** Runs a stage that was given to `serve`. */
  serve(order: StageOrder): Promise<unknown> {
    const { name, scope } = order;
    const refuse = (why: string): never => {
      throw new PixmillError(
        "invalid-option",
        `The stage "${name}" has no function, so it must run in a worker. ${why}`,
      );
    };
    if (!this.#options.createWorker || !this.#createWorker) {
      refuse("Give it to serve({ stages }) in a worker file, and start that file with createPool({ createWorker }).");
    }
    return this.#withTicket(scope, async (ticket) => {
      await ticket.admit(0, false);
      await ticket.takeLane(0);
      return this.#withLane(scope, undefined, (lane, warning) => {
        if (lane instanceof InlineLane) return refuse(warning as string);
        // Where death is an event, a long silence is only a long computation. The stage's `timeout` bounds that.
        const maxSilence = this.#options.maxSilence ?? (lane.reportsDeath ? Infinity : USER_SILENCE);
        order.onStart();
        return lane.stage(order, maxSilence);
      });
    });
  }

  #link(limits: Limits, scope: Scope, warnings: Set<string>, inline = true): PluginLink {
    return linkPlugins(this.#options.codecs ?? [], { limits, scope, inline, warn: (text) => warnings.add(text) });
  }

  /** An abort rejects at once, while the ticket is held until the work has really stopped. */
  #withTicket<T>(scope: Scope, work: (ticket: Ticket) => Promise<T>): Promise<T> {
    this.#closing = false;
    const ticket = new Ticket(this.#admission, scope);
    const endLease = this.#leases?.take(() => ticket.close());
    const close = () => {
      endLease?.();
      ticket.close();
    };
    return scope.race(work(ticket).finally(close));
  }

  async #admit(input: Input, limits: Limits, ticket: Ticket, scope: Scope): Promise<ImageData> {
    const guess = Math.min(Math.floor(this.#admission.memory * STREAM_SHARE), 8 * MEGABYTE);
    try {
      input.check(limits);
      await ticket.admit(input.data ? bytesOf(input.data).length : (input.size ?? guess), input.slow);
      return input.data ?? (await input.read(limits, scope, (bytes) => ticket.grow(bytes)));
    } finally {
      input.close();
    }
  }

  /** `meanwhile` is begun while a new worker starts. */
  async #withLane<T>(
    scope: Scope,
    meanwhile: (() => Promise<unknown>) | undefined,
    work: (lane: WorkerLane | InlineLane, warning?: string) => Promise<T>,
  ): Promise<T> {
    scope.throwIfAborted();
    const seat = this.#idle.pop() ?? {};
    seat.cancelRetirement?.();
    try {
      const isReady = seat.lane instanceof WorkerLane ? seat.lane.started && !seat.lane.dead : seat.lane;
      if (!isReady) await this.#fill(seat, scope, meanwhile);
      scope.throwIfAborted();
      return await work(seat.lane as WorkerLane | InlineLane, seat.warning);
    } finally {
      this.#idle.push(seat);
      if (this.#closing) this.#retire(seat);
      else if (this.#createWorker) {
        seat.cancelRetirement = setBackgroundTimeout(
          () => this.#retire(seat),
          this.#options.idleTimeout ?? IDLE_TIMEOUT,
        );
      }
    }
  }

  async #fill(seat: Seat, scope: Scope, meanwhile?: () => Promise<unknown>): Promise<void> {
    if (!this.#createWorker) {
      seat.lane = new InlineLane();
      return;
    }
    try {
      if (!(seat.lane instanceof WorkerLane) || seat.lane.dead) {
        this.#workers.delete(seat.lane as WorkerLane);
        seat.lane = new WorkerLane(this.#createWorker());
        this.#workers.add(seat.lane);
      }
      meanwhile?.().catch(() => {});
      await seat.lane.start(scope, Math.max(this.#options.maxSilence ?? 0, USER_SILENCE));
    } catch (error) {
      scope.throwIfAborted();
      this.#workers.delete(seat.lane as WorkerLane);
      const why = messageOf(error instanceof PixmillError ? error.cause : error);
      seat.lane = new InlineLane();
      seat.warning = `A worker could not be started (${why}), so jobs run on the calling thread. Allow "worker-src blob:", or give createPool a createWorker that works.`;
    }
  }

  #retire(seat: Seat): void {
    seat.cancelRetirement?.();
    this.#idle.splice(this.#idle.indexOf(seat), 1);
    if (!(seat.lane instanceof WorkerLane)) return;
    this.#workers.delete(seat.lane);
    seat.lane.kill(new Error("It was let go."));
  }
}

export const createPool = (settings?: PoolOptions): Pool => new WorkerPool(settings);

let shared: WorkerPool | undefined;

export function defaultPool(): WorkerPool {
  // A page's thread is for drawing, so there even the first job waits.
  shared ??= new WorkerPool({}, { headStart: server !== undefined });
  return shared;
}
