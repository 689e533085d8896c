// The worker's side of the pool. Each side exposes its own calls on the one channel between them.
import { expose, transfer, wrap } from "comlink";
import type { PluginCalls, PluginLink } from "../codecs/plugin-link.ts";
import type { Limits } from "../image/limits.ts";
import { breathe } from "../runtime/breathe.ts";
import { parentEndpoint } from "../runtime/threads.ts";
import { abortError, Scope } from "../scheduler/scope.ts";
import type { Description } from "./describe.ts";
import { Engine } from "./engine.ts";
import type { Host, Job, JobResult, Rendition } from "./job.ts";
import { open, pack, type Reply, reply, seal } from "./reply.ts";

export interface Terms {
  /** The compiled kernels, sent with a worker's first job. */
  readonly module?: WebAssembly.Module;
  /** A plan that costs no more than this need not ask for memory. */
  readonly allowance: number;
  /** Whether anyone wants to hear of progress. */
  readonly watched: boolean;
  /** The formats that the pool's plug-ins write. */
  readonly writers: PluginLink["writers"];
}

export interface Finished {
  readonly result: JobResult;
  /** The buffer that the input came in, to be used again or freed. */
  readonly spare?: ArrayBuffer;
}

/** What the pool may ask of a worker. It asks for one job or stage at a time. */
export interface Service {
  run(job: Job, terms: Terms): Promise<Reply<Finished>>;
  stage(name: string, request: unknown): Promise<Reply<unknown>>;
  describe(bytes: Uint8Array, limits: Limits): Promise<Reply<Description>>;
  abort(): void;
  ping(): void;
}

type Replies<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends (...args: infer Args) => Promise<infer T>
    ? (...args: Args) => Promise<Reply<T>>
    : never;
};

/** What a worker may ask of the pool. */
export interface Client extends Replies<PluginCalls> {
  ready(): void;
  reserve(bytes: number): Promise<void> | void;
  progress(fraction: number): void;
  add(input: unknown): void;
  /** Says that a plug-in's library is about to hold the worker's thread, or has let it go. */
  hush(hushed: boolean): void;
}

/** What a worker file of the user's own adds. */
export interface Extras {
  stage(name: string, request: unknown, scope: Scope, add: (input: unknown) => void): unknown;
  /** Puts the worker's own plug-ins before the pool's. */
  link(pool: PluginLink, errand: Errand): PluginLink;
  describe(bytes: Uint8Array, limits: Limits, plugins: PluginLink): Promise<Description>;
}

export interface Errand {
  readonly scope: Scope;
  readonly limits: Limits;
  warn(message: string): void;
  hush(hushed: boolean): void;
}

/** Cloning a view would copy its whole buffer. */
function copied(bytes: Uint8Array): Uint8Array {
  const copy = bytes.slice();
  return transfer(copy, [copy.buffer]);
}

function buffersOf({ bytes, variants }: Rendition): ArrayBuffer[] {
  return [bytes.buffer, ...Object.values(variants).flatMap(buffersOf)];
}

export function startService(extras?: Extras): void {
  const endpoint = parentEndpoint();
  const pool = wrap<Client>(endpoint);
  const { ready, reserve, progress, add, hush } = pool;
  let engine: Engine;
  let scope = new Scope();

  function link(writers: Terms["writers"], limits: Limits, warnings: string[]): PluginLink {
    const ask = async <T>(answer: Promise<Reply<T>>) => open(await scope.race(answer));
    const remote: PluginLink = {
      writers,
      open: (bytes) => ask(pool.open(copied(bytes))),
      decode: (format, bytes, header) => ask(pool.decode(format, copied(bytes), header)),
      encode: (format, pixels, encoding) =>
        ask(pool.encode(format, transfer(pixels, [pixels.data.buffer as ArrayBuffer]), encoding)),
    };
    return extras?.link(remote, { scope, limits, hush, warn: (message) => warnings.push(message) }) ?? remote;
  }

  async function run(job: Job, { module, allowance, watched, writers }: Terms): Promise<Reply<Finished>> {
    if (module) engine = new Engine(module);
    scope = new Scope();
    const warnings: string[] = [];
    const host: Host = {
      plugins: link(writers, job.limits, warnings),
      reserve: (bytes) => (bytes > allowance ? scope.race(reserve(bytes)) : undefined),
      pause: (fraction) =>
        breathe()?.then(() => {
          scope.throwIfAborted();
          if (watched) progress(fraction);
        }),
    };
    try {
      const result = await engine.run(job, host);
      result.warnings.push(...new Set(warnings));
      const buffers = new Set(buffersOf(result));
      const buffer = ("width" in job.input ? job.input.data : job.input).buffer as ArrayBuffer;
      const spare = buffers.has(buffer) ? undefined : buffer;
      return transfer({ value: { result, spare } }, spare ? [...buffers, spare] : [...buffers]);
    } catch (error) {
      return { thrown: pack(error) };
    }
  }

  async function stage(name: string, request: unknown): Promise<Reply<unknown>> {
    scope = new Scope();
    let refusal: unknown;
    // The pool answers calls in order, so its answer to the last stands for them all.
    let adding: Promise<unknown> | undefined;
    const addLater = (input: unknown) => {
      adding = add(input).catch((error) => (refusal ??= error));
    };
    try {
      const output = await extras?.stage(name, request, scope, addLater);
      await adding;
      if (refusal) throw refusal;
      return seal(output);
    } catch (error) {
      return { thrown: pack(error) };
    }
  }

  const service: Service = {
    run,
    stage,
    describe(bytes, limits) {
      scope = new Scope();
      return reply((extras as Extras).describe(bytes, limits, link([], limits, [])));
    },
    abort: () => scope.abort(abortError("The caller stopped this work.")),
    ping() {},
  };
  expose(service, endpoint);
  // The worker speaks first: a message sent while its module was still loading would be lost.
  ready();
}
