// Finds what no event will bring to this engine: runs that another left unfinished, timers that come due, and
// changes made elsewhere to runs that someone here is waiting on.
import { PixmillError } from "../../errors/pixmill-error.ts";
import type { RunSummary, Storage } from "../storage/storage.ts";
import type { Carrier } from "./carrier.ts";
import { LOOKAHEAD } from "./lease-carrier.ts";
import type { Run } from "./run.ts";
import { missingRun, type Runs } from "./runs.ts";
import { type RunView, viewRun } from "./views.ts";

const SWEEP_INTERVAL = 500;
/** Runs that one sweep looks into at a time. */
const SWEEP_WIDTH = 16;
/** Where the storage tells of commits, awaited runs are looked into only in case it missed one, and so take turns. */
const WAITERS_A_SWEEP = 50;

interface Waiter {
  resolve(view: RunView): void;
  reject(error: unknown): void;
}

export interface SweeperOptions {
  storage: Storage;
  runs: Runs;
  carrier: Carrier | undefined;
  fault(error: unknown): void;
}

export class Sweeper {
  readonly #options: SweeperOptions;
  readonly #waiters = new Map<string, Waiter[]>();
  readonly #timer = setInterval(() => this.sweep(), SWEEP_INTERVAL);
  #unwatch: (() => void) | undefined;
  #sweeping: Promise<void> | undefined;
  #closed = false;

  constructor(options: SweeperOptions) {
    this.#options = options;
    this.#keepProcessAlive();
    // A storage's own carrier brings the work, so there only those who wait for a run need to hear of commits.
    if (!options.storage.carrier) this.#watch();
  }

  #watch(): void {
    if (!this.#closed) this.#unwatch ??= this.#options.storage.watch?.((summary) => this.#notice(summary));
  }

  /** An idle engine lets its process end, unless someone is waiting for a run. */
  #keepProcessAlive(): void {
    Object(this.#timer)[this.#waiters.size > 0 ? "ref" : "unref"]?.();
  }

  #notice(summary: RunSummary): void {
    const { runs, carrier } = this.#options;
    if (runs.knows(summary)) return;
    const isDue = carrier && (summary.dueAt ?? Infinity) <= Date.now() + LOOKAHEAD;
    if (isDue || carrier?.holds(summary.id) || this.#waiters.has(summary.id)) this.#look(summary.id);
  }

  async #look(id: string): Promise<void> {
    const { runs, fault } = this.#options;
    if (!this.#closed) await runs.visit(id, { type: "continue" }, { ifFree: !this.#waiters.has(id) }).catch(fault);
  }

  sweep(): void {
    this.#sweeping ??= this.#sweep()
      .catch(this.#options.fault)
      .finally(() => {
        this.#sweeping = undefined;
      });
  }

  async #sweep(): Promise<void> {
    if (this.#closed) return;
    const ids = new Set([...((await this.#options.carrier?.sweep()) ?? []), ...this.#nextAwaited()]);
    const queue = ids.values();
    const lane = async () => {
      for (const id of queue) await this.#look(id);
    };
    await Promise.all(Array.from({ length: Math.min(ids.size, SWEEP_WIDTH) }, lane));
  }

  #nextAwaited(): string[] {
    const next = [...this.#waiters].slice(0, this.#unwatch ? WAITERS_A_SWEEP : undefined);
    for (const [id, waiters] of next) {
      this.#waiters.delete(id);
      this.#waiters.set(id, waiters);
    }
    return next.map(([id]) => id);
  }

  async settled(id: string): Promise<RunView> {
    this.#watch();
    const run = await this.#options.runs.visit(id, { type: "continue" });
    return new Promise((resolve, reject) => {
      this.#waiters.set(id, [...(this.#waiters.get(id) ?? []), { resolve, reject }]);
      this.#keepProcessAlive();
      this.check(run);
      if (this.#closed) this.#dismissWaiters();
    });
  }

  check(run: Run): void {
    if (run.summary && run.summary.dueAt !== null) return;
    const waiters = this.#waiters.get(run.id);
    if (!waiters) return;
    this.#waiters.delete(run.id);
    this.#keepProcessAlive();
    for (const { resolve, reject } of waiters) {
      if (run.summary) resolve(viewRun(run));
      else reject(missingRun(run.id));
    }
  }

  #dismissWaiters(): void {
    const error = new PixmillError("invalid-option", "The engine was closed before the run settled.");
    for (const { reject } of [...this.#waiters.values()].flat()) reject(error);
    this.#waiters.clear();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    this.#unwatch?.();
    this.#dismissWaiters();
    await this.#sweeping;
  }
}
