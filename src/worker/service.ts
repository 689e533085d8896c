// The worker's side of the pool. Each side exposes its own calls on the one channel between them.
import { expose, transfer, wrap } from "comlink";
import { breathe } from "../runtime/breathe.ts";
import { parentEndpoint } from "../runtime/threads.ts";
import { abortError, Scope } from "../scheduler/scope.ts";
import { Engine } from "./engine.ts";
import type { Host, Job, JobResult, Rendition } from "./job.ts";
import { pack, type Reply, seal } from "./reply.ts";

export interface Terms {
  /** The compiled kernels, sent with a worker's first job. */
  readonly module?: WebAssembly.Module;
  /** A plan that costs no more than this need not ask for memory. */
  readonly allowance: number;
  /** Whether anyone wants to hear of progress. */
  readonly watched: boolean;
}

export interface Finished {
  readonly result: JobResult;
  /** The buffer that the input came in, for the next one. */
  readonly spare?: ArrayBuffer;
}

const LARGEST_SPARE = 16 * 2 ** 20;

/** What the pool may ask of a worker. It asks for one job or stage at a time. */
export interface Service {
  run(job: Job, terms: Terms): Promise<Reply<Finished>>;
  stage(name: string, request: unknown): Promise<Reply<unknown>>;
  abort(): void;
  ping(): void;
}

/** What a worker may ask of the pool. */
export interface Client {
  ready(): void;
  reserve(bytes: number): Promise<void> | void;
  progress(fraction: number): void;
  add(input: unknown): void;
}

/** Runs one of the user's own stages. */
export type StageServer = (name: string, request: unknown, scope: Scope, add: (input: unknown) => void) => unknown;

function buffersOf({ bytes, variants }: Rendition): ArrayBuffer[] {
  return [bytes.buffer, ...Object.values(variants).flatMap(buffersOf)];
}

export function startService(serveStage?: StageServer): void {
  const endpoint = parentEndpoint();
  const { ready, reserve, progress, add } = wrap<Client>(endpoint);
  let engine: Engine;
  let scope = new Scope();

  async function run(job: Job, { module, allowance, watched }: Terms): Promise<Reply<Finished>> {
    if (module) engine = new Engine(module);
    scope = new Scope();
    const host: Host = {
      reserve: (bytes) => (bytes > allowance ? scope.race(reserve(bytes)) : undefined),
      pause: (fraction) =>
        breathe()?.then(() => {
          scope.throwIfAborted();
          if (watched) progress(fraction);
        }),
    };
    try {
      const result = await engine.run(job, host);
      const buffers = new Set(buffersOf(result));
      const buffer = ("width" in job.input ? job.input.data : job.input).buffer as ArrayBuffer;
      const spare = buffer.byteLength <= LARGEST_SPARE && !buffers.has(buffer) ? buffer : undefined;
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
      const output = await serveStage?.(name, request, scope, addLater);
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
    abort: () => scope.abort(abortError("The caller stopped this work.")),
    ping() {},
  };
  expose(service, endpoint);
  // The worker speaks first: a message sent while its module was still loading would be lost.
  ready();
}
