import { PixmillError, type StageRecord } from "../errors/pixmill-error.ts";
import { bound, options } from "../errors/rules.ts";
import { holdErrors } from "../pool/input.ts";
import { breathe } from "../runtime/breathe.ts";
import { WINDOW_RULES, type WindowOptions } from "../scheduler/map-concurrent.ts";
import { abortError } from "../scheduler/scope.ts";
import { checkSource, type Source } from "../scheduler/source.ts";
import { type Task, Window } from "../scheduler/window.ts";
import { runItem } from "./journey.ts";
import type { Result } from "./result.ts";
import { RUN_RULES, type RunOptions, type Settings, settle } from "./settings.ts";
import { flatten, type Stage } from "./stage.ts";
import type { Tally } from "./trail.ts";

export interface MapOptions extends RunOptions, WindowOptions {
  /** Ends the batch, with an error, when this many items have failed in a row. */
  maxConsecutiveFailures?: number;
}

/** `error` is a `PixmillError`, or the abort reason of an item that was cancelled. */
export type Outcome<In = unknown, Value = unknown> =
  | { ok: true; index: number; input: In; result: Result<Value> }
  | { ok: false; index: number; input: In; error: PixmillError };

export interface StageStats {
  /** Items that have been through the stage, well or badly. */
  count: number;
  failed: number;
  meanMs: number;
  /** Items that are waiting for their turn at it. */
  queued: number;
}

export interface BatchStats {
  started: number;
  inProgress: number;
  completed: number;
  failed: number;
  stages: Record<string, StageStats>;
}

/** Items in flight for each stage of the user's that has no `concurrency`. */
const UNBOUNDED_STAGE_SHARE = 4;

const checkOptions = options<MapOptions>({ ...RUN_RULES, ...WINDOW_RULES, maxConsecutiveFailures: bound(1) });

/** Enough to give each worker a job and its next, and to fill each of the user's stages meanwhile. */
function defaultConcurrency(stages: readonly Stage[], lanes: number): number {
  let items = 2 * lanes;
  for (const stage of flatten(stages)) {
    if (stage.kind !== "user") continue;
    const { concurrency = Infinity, batch } = stage.options;
    const unbounded = batch ? 2 : UNBOUNDED_STAGE_SHARE;
    items += (concurrency === Infinity ? unbounded : concurrency) * (batch?.size ?? 1);
  }
  return items;
}

class StageTally implements Tally {
  readonly stages = new Map<string, StageStats>();

  queued(stage: string, change: number): void {
    this.#of(stage).queued += change;
  }

  finished({ name, status, ms }: StageRecord): void {
    const stats = this.#of(name);
    stats.meanMs += (ms - stats.meanMs) / ++stats.count;
    if (status === "failed") stats.failed++;
  }

  #of(name: string): StageStats {
    if (!this.stages.has(name)) this.stages.set(name, { count: 0, failed: 0, meanMs: 0, queued: 0 });
    return this.stages.get(name) as StageStats;
  }
}

/** The outcomes of a pipeline's `map`, and the controls of its run. Nothing starts until it is iterated. */
export class Batch<In = unknown, Value = unknown> implements AsyncIterableIterator<Outcome<In, Value>> {
  readonly #stages: readonly Stage[];
  readonly #settings: Settings;
  readonly #window: Window<In, Outcome<In, Value>>;
  readonly #tally = new StageTally();
  readonly #maxConsecutiveFailures: number;
  /** Items that were cancelled before they started. */
  readonly #cancelled = new Map<number, unknown>();
  #started = 0;
  #completed = 0;
  #failed = 0;
  #consecutiveFailures = 0;

  constructor(stages: readonly Stage[], inputs: Source<In>, given?: MapOptions) {
    checkSource(inputs, "map's inputs");
    const checked = checkOptions(given, "map");
    this.#stages = stages;
    this.#settings = settle(checked, (input) => this.#add(input as In), this.#tally);
    this.#maxConsecutiveFailures = checked.maxConsecutiveFailures ?? Infinity;
    const { concurrency = defaultConcurrency(stages, this.#settings.pool.lanes), ordered = true, signal } = checked;
    const settings = { concurrency, window: checked.window ?? 2 * concurrency, ordered, signal, patient: true };
    this.#window = new Window(inputs, (input, task) => this.#run(input, task), settings);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Outcome<In, Value>>> {
    return this.#window.next();
  }

  /** Closes the source, aborts the items in flight, and resolves when they have been undone. */
  return(): Promise<IteratorResult<Outcome<In, Value>>> {
    return this.#window.return();
  }

  /** Starts no new item until `resume`. Those in progress go on. */
  pause(): void {
    this.#window.setPaused(true);
  }

  resume(): void {
    this.#window.setPaused(false);
  }

  /** Aborts one item, now or when its turn comes. Returns false if it has already finished. */
  cancel(index: number, reason: unknown = abortError("The item was cancelled.")): boolean {
    if (index >= this.#started && !this.#window.ended) return Boolean(this.#cancelled.set(index, reason));
    const task = this.#window.find(index);
    task?.scope.abort(reason);
    return task !== undefined;
  }

  /** Takes no more, and resolves when what has started is finished. The loop still gives those outcomes. */
  drain(): Promise<void> {
    return this.#window.drain();
  }

  stats(): BatchStats {
    const [started, completed, failed] = [this.#started, this.#completed, this.#failed];
    const stages = Object.fromEntries(structuredClone(this.#tally.stages));
    return { started, inProgress: started - completed - failed, completed, failed, stages };
  }

  #add(input: In): void {
    if (this.#window.ended)
      throw new PixmillError("invalid-option", "The batch has ended. Call add() before the stage returns.");
    this.#window.add(input);
  }

  async #run(input: In, { index, scope }: Task): Promise<Outcome<In, Value>> {
    this.#started++;
    holdErrors(input);
    if (this.#cancelled.has(index)) scope.abort(this.#cancelled.get(index));
    this.#cancelled.delete(index);
    try {
      // Stages that never wait would otherwise keep timers, and so aborts, from ever being seen.
      await breathe();
      const result = (await runItem(this.#stages, input, index, this.#settings, scope)) as Result<Value>;
      this.#completed++;
      this.#consecutiveFailures = 0;
      return { ok: true, index, input, result };
    } catch (error) {
      this.#failed++;
      if (!scope.aborted && ++this.#consecutiveFailures === this.#maxConsecutiveFailures)
        this.#giveUp(error as PixmillError);
      return { ok: false, index, input, error: error as PixmillError };
    }
  }

  #giveUp(cause: PixmillError): void {
    const message = `The batch stopped because ${this.#consecutiveFailures} items failed in a row. The last: ${cause.message}`;
    const error = Object.assign(new PixmillError("stage-failed", message, { cause }), { stage: cause.stage });
    this.#window.drain({ error });
  }
}
