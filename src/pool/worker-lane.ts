import { expose, type Remote, transfer, wrap } from "comlink";
import type { PluginLink } from "../codecs/plugin-link.ts";
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import type { Limits } from "../image/limits.ts";
import { type AnyWorker, adopt, type Thread } from "../runtime/threads.ts";
import { Scope } from "../scheduler/scope.ts";
import type { Description } from "../worker/describe.ts";
import type { JobResult } from "../worker/job.ts";
import { open, type Reply, reply } from "../worker/reply.ts";
import type { Client, Service } from "../worker/service.ts";
import type { Ticket } from "./admission.ts";
import { free } from "./collector.ts";
import { bytesOf } from "./input.ts";
import { kernels, type Order, type StageOrder } from "./lane.ts";

/** How long aborted work has to stop by itself, before its worker is terminated. */
const GRACE_MS = 100;
/** Silence is counted in unanswered pings, not by the clock, so a suspended tab or a sleeping machine adds just one. */
const PINGS_BEFORE_DEATH = 10;
/** While a plug-in's library holds the worker's thread, it may be silent this many times longer. */
const HUSHED_PATIENCE = 60;
const LARGEST_SPARE = 16 * 2 ** 20;

/** Who hears the worker's calls during some work. */
type Listener = Partial<Pick<Client, "reserve" | "progress" | "add"> & { plugins: PluginLink }>;

/** One worker, which does one thing at a time. Every call rejects with `worker-died` once it is dead. */
export class WorkerLane {
  readonly #thread: Thread;
  readonly #service: Pick<Remote<Service>, keyof Service>;
  readonly #life = new Scope();
  readonly #ready: Promise<void>;
  #client: Listener = {};
  /** The buffer that carried the last input. Filling it again is several times quicker than touching new pages. */
  #spare: ArrayBuffer | undefined;
  #hasKernels = false;
  #unanswered = 0;
  #hushed = false;
  started = false;

  constructor(worker: AnyWorker) {
    this.#thread = adopt(worker, (cause) => this.kill(cause));
    const { run, stage, describe, abort, ping } = wrap<Service>(this.#thread.endpoint);
    this.#service = { run, stage, describe, abort, ping };
    const plugins = () => this.#client.plugins as PluginLink;
    this.#ready = new Promise((ready) => {
      const client: Client = {
        ready,
        reserve: (bytes) => this.#client.reserve?.(bytes),
        progress: (fraction) => this.#client.progress?.(fraction),
        add: (input) => this.#client.add?.(input),
        hush: (hushed) => {
          this.#hushed = hushed;
          this.#unanswered = 0;
        },
        open: (bytes) => reply(plugins().open(bytes)),
        decode: (...args) => reply(plugins().decode(...args), ({ data }) => [data.buffer]),
        encode: (...args) => reply(plugins().encode(...args), ({ buffer }) => [buffer]),
      };
      expose(client, this.#thread.endpoint);
    });
  }

  get dead(): boolean {
    return this.#life.aborted;
  }

  get reportsDeath(): boolean {
    return this.#thread.reportsDeath;
  }

  kill(cause: unknown): void {
    if (this.dead) return;
    const message = `A worker died: ${messageOf(cause)} The pool replaces it, so the job can be tried again.`;
    this.#life.abort(new PixmillError("worker-died", message, { cause }));
    this.#thread.terminate();
  }

  async start(scope: Scope, maxSilence: number): Promise<void> {
    await this.#watch(scope.race(this.#ready), maxSilence);
    this.started = true;
  }

  async run(order: Order, ticket: Ticket, plugins: PluginLink, maxSilence: number): Promise<JobResult> {
    const { input, job, scope, last, onProgress } = order;
    const module = this.#hasKernels ? undefined : await kernels();
    scope.throwIfAborted();
    const data = input.detachable(last, this.#spare);
    if (this.#spare && this.#spare !== bytesOf(data).buffer) free(this.#spare);
    this.#spare = undefined;
    const sent = transfer({ ...job, input: data }, [bytesOf(data).buffer as ArrayBuffer]);
    const terms = { module, allowance: ticket.planBytes, watched: onProgress !== undefined, writers: plugins.writers };
    const answer = this.#service.run(sent, terms);
    this.#hasKernels = true;
    const client = { reserve: (bytes: number) => ticket.reserve(bytes), progress: onProgress, plugins };
    const { result, spare } = await this.#attend(answer, client, scope, maxSilence);
    // Inputs that travel in their own buffers have no use for a spare.
    if (spare && (data === input.data || spare.byteLength > LARGEST_SPARE)) free(spare);
    else this.#spare = spare;
    return result;
  }

  stage({ name, request, add, scope }: StageOrder, maxSilence: number): Promise<unknown> {
    return this.#attend(this.#service.stage(name, request), { add }, scope, maxSilence);
  }

  describe(
    bytes: Uint8Array,
    limits: Limits,
    plugins: PluginLink,
    scope: Scope,
    maxSilence: number,
  ): Promise<Description> {
    return this.#attend(this.#service.describe(bytes, limits), { plugins }, scope, maxSilence);
  }

  /** Settles only when the worker is free again, or dead. */
  async #attend<T>(answer: Promise<Reply<T>>, client: Listener, scope: Scope, maxSilence: number): Promise<T> {
    this.#client = client;
    let grace: ReturnType<typeof setTimeout> | undefined;
    const stopListening = scope.onAbort(() => {
      this.#service.abort();
      grace = setTimeout(() => this.kill(new Error("It did not stop when asked.")), GRACE_MS);
    });
    try {
      return open(await this.#watch(answer, maxSilence));
    } finally {
      stopListening();
      clearTimeout(grace);
      this.#client = {};
    }
  }

  async #watch<T>(work: Promise<T>, maxSilence: number): Promise<T> {
    this.#unanswered = 0;
    const check = () => {
      const patience = PINGS_BEFORE_DEATH * (this.#hushed ? HUSHED_PATIENCE : 1);
      if (this.#unanswered++ < patience) this.#service.ping().then(() => (this.#unanswered = 0));
      else this.kill(new Error(`It was silent for ${maxSilence} ms, which is the pool's maxSilence.`));
    };
    const watchdog = maxSilence === Infinity ? undefined : setInterval(check, maxSilence / PINGS_BEFORE_DEATH);
    this.#thread.keepProcessAlive(true);
    try {
      return await this.#life.race(work);
    } finally {
      this.#thread.keepProcessAlive(false);
      clearInterval(watchdog);
    }
  }
}
