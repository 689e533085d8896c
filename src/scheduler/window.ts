import { Line, type Place } from "./line.ts";
import { abortError, follow, Scope } from "./scope.ts";
import { isPromise, openSource, type Reader, type Source } from "./source.ts";

/** One item's way through the window. */
export class Task<Out = unknown> {
  readonly index: number;
  settled = false;
  value: Out | undefined;
  #scope: Scope | undefined;

  constructor(index: number) {
    this.index = index;
  }

  /** Made on first use, since most calls never look. */
  get scope(): Scope {
    this.#scope ??= new Scope();
    return this.#scope;
  }

  get signal(): AbortSignal {
    return this.scope.signal;
  }
}

export interface WindowSettings {
  readonly concurrency: number;
  readonly window: number;
  readonly ordered: boolean;
  readonly signal?: AbortSignal;
  /** Whether the end waits for the calls that it aborted, so that they can clean up. */
  readonly patient?: boolean;
}

/** Answers a call of `next`. */
type Request<Out> = (result: IteratorResult<Out> | Promise<IteratorResult<Out>>) => void;

const DONE = { done: true, value: undefined } as const;

/** Maps a source through a function, with a bound on the calls that run and on the items that are held. */
export class Window<In, Out> implements AsyncIterableIterator<Out> {
  readonly #source: Source<In>;
  readonly #work: (item: In, task: Task<Out>) => Out | PromiseLike<Out>;
  readonly #settings: WindowSettings;
  /** Items that were added, or that came from the source, and have not started. */
  readonly #backlog = new Line<In>();
  readonly #running = new Line<Task<Out>>();
  /** Tasks in the order of delivery. When that is the source's order, they join as they start. */
  readonly #results = new Line<Task<Out>>();
  readonly #requests = new Line<Request<Out>>();
  readonly #whenIdle: (() => void)[] = [];
  #reader: Reader<In> | undefined;
  #stopFollowing: (() => void) | undefined;
  #closing: Promise<unknown> | undefined;
  /** Thrown to the consumer once, after the last result. */
  #failure: { error: unknown } | undefined;
  /** What tasks that start after a `drain` are aborted with. */
  #drained: unknown;
  #started = 0;
  #delivered = 0;
  #pulling = false;
  #exhausted = false;
  #advancing = false;
  #paused = false;
  #ended = false;

  constructor(
    source: Source<In>,
    work: (item: In, task: Task<Out>) => Out | PromiseLike<Out>,
    settings: WindowSettings,
  ) {
    this.#source = source;
    this.#work = work;
    this.#settings = settings;
  }

  get ended(): boolean {
    return this.#ended;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Out>> {
    if (!this.#stopFollowing && !this.#ended) {
      this.#stopFollowing = follow(this.#settings.signal, (reason) => this.#abort(reason));
    }
    if (this.#requests.size === 0 && this.#results.first?.settled) {
      const result = this.#take();
      this.#advance();
      return Promise.resolve(result);
    }
    return new Promise((resolve) => {
      this.#requests.push(resolve);
      this.#advance();
    });
  }

  async return(): Promise<IteratorResult<Out>> {
    this.#results.clear();
    this.#failure = undefined;
    this.#end(abortError("The loop over the results was left."));
    return this.#finish();
  }

  /** Puts an item ahead of the source's. */
  add(item: In): void {
    this.#backlog.push(item);
    // Later, so that work which adds work does not start it in the middle of its own.
    queueMicrotask(() => this.#advance());
  }

  setPaused(paused: boolean): void {
    this.#paused = paused;
    this.#advance();
  }

  find(index: number): Task<Out> | undefined {
    return this.#running.toArray().find((task) => task.index === index);
  }

  /** Closes the source, and resolves when no call is running. A `failure` is thrown after the last result. */
  drain(failure?: { error: unknown }): Promise<void> {
    if (!this.#ended) {
      this.#failure ??= failure;
      this.#drained ??= abortError("The batch stopped taking work before this item started.");
      this.#closeSource();
      this.#advance();
    }
    return this.#idle();
  }

  /** Delivers what is ready and starts what there is room for, until neither can be done. */
  #advance(): void {
    if (this.#advancing || !this.#stopFollowing) return;
    this.#advancing = true;
    while (this.#deliver() || this.#feed());
    this.#advancing = false;
    if (this.#exhausted && this.#backlog.size === 0 && this.#started === this.#delivered) this.#end(undefined);
    if (this.#ended) while (this.#requests.size > 0) this.#requests.shift()(this.#finish());
  }

  #deliver(): boolean {
    if (this.#requests.size === 0 || !this.#results.first?.settled) return false;
    this.#requests.shift()(this.#take());
    return true;
  }

  #take(): IteratorResult<Out> {
    this.#delivered++;
    return { done: false, value: this.#results.shift().value as Out };
  }

  #hasRoom(): boolean {
    const { concurrency, window } = this.#settings;
    if (this.#ended || (this.#paused && !this.#drained)) return false;
    return this.#running.size < concurrency && this.#started - this.#delivered < window;
  }

  #feed(): boolean {
    if (!this.#hasRoom()) return false;
    if (this.#backlog.size > 0) this.#start(this.#backlog.shift());
    else if (this.#exhausted || this.#pulling) return false;
    else this.#pull();
    return true;
  }

  #pull(): void {
    try {
      this.#reader ??= openSource(this.#source);
      const step = this.#reader.next();
      this.#pulling = true;
      if (isPromise(step)) step.then(this.#receive, this.#sourceFailed);
      else this.#receive(step);
    } catch (error) {
      this.#sourceFailed(error);
    }
  }

  readonly #receive = (step: IteratorResult<In>): void => {
    this.#pulling = false;
    if (step.done) this.#exhausted = true;
    else if (this.#backlog.size === 0 && this.#hasRoom()) this.#start(step.value);
    else this.#backlog.push(step.value);
    this.#advance();
  };

  /** What the source gave before it failed is still finished and delivered. */
  readonly #sourceFailed = (error: unknown): void => {
    if (!this.#exhausted) this.#failure ??= { error };
    this.#receive(DONE);
  };

  #start(item: In): void {
    const task = new Task<Out>(this.#started++);
    if (this.#drained) task.scope.abort(this.#drained);
    if (this.#settings.ordered) this.#results.push(task);
    const place = this.#running.push(task);
    try {
      const output = this.#work(item, task);
      if (!isPromise(output)) this.#succeed(place, output);
      else
        output.then(
          (value) => this.#succeed(place, value),
          (error) => this.#fail(place, error),
        );
    } catch (error) {
      this.#fail(place, error);
    }
  }

  #succeed(place: Place<Task<Out>>, value: Out): void {
    this.#leave(place);
    if (this.#ended) return;
    const task = place.value;
    task.value = value;
    task.settled = true;
    if (!this.#settings.ordered) this.#results.push(task);
    this.#advance();
  }

  #fail(place: Place<Task<Out>>, error: unknown): void {
    this.#leave(place);
    if (this.#ended) return;
    this.#failure = { error };
    this.#end(error);
  }

  #leave(place: Place<Task<Out>>): void {
    this.#running.remove(place);
    if (this.#whenIdle.length > 0 && this.#running.size === 0) for (const wake of this.#whenIdle.splice(0)) wake();
  }

  #abort(reason: unknown): void {
    this.#results.clear();
    this.#failure = { error: reason };
    this.#end(reason);
  }

  #end(reason: unknown): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#stopFollowing ??= () => {};
    this.#stopFollowing();
    this.#closeSource();
    this.#backlog.clear();
    for (const task of this.#running.toArray()) task.scope.abort(reason);
    this.#advance();
  }

  #closeSource(): void {
    if (this.#exhausted) return;
    this.#exhausted = true;
    const closing = (async () => (this.#reader ?? openSource(this.#source)).close())();
    closing.catch(() => {});
    // A generator that is waiting for its next item closes only once it has one, which may be never.
    if (!this.#pulling) this.#closing = closing;
  }

  #idle(): Promise<void> {
    return new Promise((resolve) => (this.#running.size > 0 ? this.#whenIdle.push(resolve) : resolve()));
  }

  async #finish(): Promise<IteratorResult<Out>> {
    const [failure, closing] = [this.#failure, this.#closing];
    this.#failure = this.#closing = undefined;
    this.#results.clear();
    if (this.#settings.patient) await this.#idle();
    await (failure ? closing?.catch(() => {}) : closing);
    if (failure) throw failure.error;
    return DONE;
  }
}
