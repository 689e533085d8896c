import { PixmillError } from "../errors/pixmill-error.ts";
import { invalid } from "../errors/rules.ts";
import type { WorkerPool } from "../pool/pool.ts";
import { Batcher } from "../scheduler/batcher.ts";
import { Limiter } from "../scheduler/gate.ts";
import { type Backoff, retryDelay } from "../scheduler/retry.ts";
import { Scope } from "../scheduler/scope.ts";
import { Context, type StageContext } from "./context.ts";
import type { Absences, Item } from "./result.ts";
import type { StageOptions } from "./stage.ts";
import { atStage, stageFailed } from "./trail.ts";

/** One item's call on a stage. */
export interface Visit {
  readonly item: Item;
  readonly absences: Absences;
  /** Whether an image stage came before. */
  readonly started: boolean;
  readonly pool: WorkerPool;
  readonly add: (input: unknown) => void;
  attempt: number;
  /** This item's output from the call in flight, which may come even after an abort. */
  inFlight?: () => Promise<unknown>;
  /** Hears when an attempt begins to wait for its turn, and when it stops waiting. */
  onQueue(waiting: boolean): void;
}

/** What crosses to a worker, for a stage that was given to `serve`. */
export interface StageRequest {
  readonly items: readonly { readonly present: object; readonly absences: Absences }[];
  readonly batched: boolean;
  readonly attempt: number;
}

type AnyStageFunction = (argument: never, context: StageContext) => unknown;

const BATCH_WAIT = 50;

/** A stage of the user's own. Its limiter and its batches are shared by every item that passes through it. */
export class UserStage {
  readonly kind = "user";
  readonly name: string;
  /** Absent when the stage runs in a worker. */
  readonly fn: AnyStageFunction | undefined;
  readonly options: StageOptions;
  readonly #schedule: Backoff[] = [];
  readonly #limiter: Limiter | undefined;
  readonly #batcher: Batcher<Visit, unknown> | undefined;
  readonly #timeouts = new WeakSet<object>();

  constructor(name: string, fn: AnyStageFunction | undefined, options: StageOptions) {
    this.name = name;
    this.fn = fn;
    this.options = options;
    const { retry, concurrency, batch } = options;
    if (retry)
      this.#schedule = [{ retries: (retry.attempts ?? 3) - 1, delay: retry.delay ?? 100, factor: retry.factor ?? 2 }];
    if (concurrency) this.#limiter = new Limiter(concurrency);
    if (batch)
      this.#batcher = new Batcher(batch.size, batch.wait ?? BATCH_WAIT, (take, scope) => this.#callGroup(take, scope));
  }

  /** Whatever the function threw is `stage-failed`. Running out of time, or losing the worker, keeps its own code. */
  explain(cause: unknown, attempts: number): PixmillError {
    const keepsCode =
      cause instanceof PixmillError && (this.#timeouts.has(cause) || (!this.fn && cause.code === "worker-died"));
    return keepsCode ? atStage(this.name, cause) : stageFailed(this.name, cause, attempts);
  }

  /** Tries until the stage succeeds or has no try left. No slot is held between tries. */
  async run(visit: Visit, scope: Scope): Promise<unknown> {
    while (true) {
      visit.attempt++;
      visit.onQueue(true);
      let failure: unknown;
      try {
        return await (this.#batcher?.join(visit, scope) ?? this.#inTurn(() => this.#call([visit], scope), scope));
      } catch (error) {
        failure = error;
      } finally {
        visit.onQueue(false);
      }
      scope.throwIfAborted();
      visit.inFlight = undefined;
      const delay = retryDelay(this.#schedule, visit.attempt);
      const worthIt = this.options.retry?.if ?? (() => true);
      if (delay === undefined || !(await scope.race(worthIt(failure as Error, visit.attempt)))) throw failure;
      await scope.sleep(delay);
    }
  }

  #inTurn<T>(work: () => Promise<T>, scope: Scope): Promise<T> {
    return this.#limiter ? this.#limiter.run(work, scope) : work();
  }

  #callGroup(take: () => Visit[], scope: Scope): Promise<unknown[]> {
    return this.#inTurn(async () => {
      const visits = take();
      const outputs = await this.#call(visits, scope);
      if (!Array.isArray(outputs)) return [];
      if (outputs.length === visits.length) return outputs;
      return invalid(
        `The length of the list that "${this.name}" returns`,
        `${visits.length}, one for each item`,
        outputs.length,
      );
    }, scope);
  }

  /** One call of the function. An abort or a timeout does not wait for a function that ignores its signal. */
  async #call(visits: Visit[], outer: Scope): Promise<unknown> {
    outer.throwIfAborted();
    const { name, fn, options } = this;
    const scope = new Scope();
    const stopListening = outer.onAbort((reason) => scope.abort(reason));
    let timer: ReturnType<typeof setTimeout> | undefined;
    // Time spent waiting for a turn, or for a worker, does not count against the timeout.
    const onStart = () => {
      for (const visit of visits) visit.onQueue(false);
      if (options.timeout && !scope.aborted) timer = setTimeout(() => scope.abort(this.#timeout()), options.timeout);
    };
    const batched = options.batch !== undefined;
    const attempt = visits.reduce((most, visit) => Math.max(most, visit.attempt), 0);
    const [{ item, add, pool }] = visits;
    try {
      if (!fn)
        return await pool.serve({
          name,
          request: { items: visits.map(forWorker), batched, attempt },
          add,
          scope,
          onStart,
        });
      onStart();
      const argument = batched ? visits.map((visit) => visit.item) : item;
      const work = Promise.resolve(fn(argument as never, new Context(scope, attempt, add)));
      for (const [i, visit] of visits.entries())
        visit.inFlight = () => (batched ? work.then((list) => Object(list)[i]) : work);
      return await scope.race(work);
    } finally {
      stopListening();
      clearTimeout(timer);
    }
  }

  #timeout(): PixmillError {
    const message = `The stage "${this.name}" took longer than its timeout of ${this.options.timeout} ms.`;
    const error = new PixmillError("timeout", message);
    this.#timeouts.add(error);
    return error;
  }
}

const INPUT_STAYS =
  "Once the picture has been read, item.input stays on the calling thread. Put what the worker needs in meta.";

function forWorker({ item, absences, started }: Visit): StageRequest["items"][number] {
  if (!started) return { present: item, absences };
  const { input, ...present } = item;
  return { present, absences: { ...absences, input: INPUT_STAYS } };
}
