import type { PluginLink } from "../codecs/plugin-link.ts";
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { compileKernels } from "../runtime/assets.ts";
import { breathe } from "../runtime/breathe.ts";
import type { Scope } from "../scheduler/scope.ts";
import { Engine } from "../worker/engine.ts";
import type { Job, JobResult } from "../worker/job.ts";
import type { Ticket } from "./admission.ts";
import type { ImageData, Input } from "./input.ts";

/** One job, as the pipeline asks for it. */
export interface Order {
  readonly input: Input;
  readonly job: Omit<Job, "input">;
  readonly scope: Scope;
  /** Whether the input will not be needed again. */
  readonly last: boolean;
  /** Called when its wait in the pool is over. */
  onStart?(): void;
  onProgress?(fraction: number): void;
}

/** One call of a stage that was given to `serve`. */
export interface StageOrder {
  readonly name: string;
  readonly request: unknown;
  readonly scope: Scope;
  add(input: unknown): void;
  onStart(): void;
}

let compiling: Promise<WebAssembly.Module> | undefined;

function refuseRuntime(cause: unknown): never {
  const needs = "It takes WebAssembly with SIMD, and 'wasm-unsafe-eval' in a content security policy's script-src.";
  throw new PixmillError("unsupported", `pixmill cannot run here. ${needs} (${messageOf(cause)})`, { cause });
}

/** The kernels are compiled once, on first need, for every pool and worker. */
export function kernels(): Promise<WebAssembly.Module> {
  compiling ??= compileKernels().catch(refuseRuntime);
  return compiling;
}

/** Runs jobs on the calling thread. */
export class InlineLane {
  #engine: Engine | undefined;

  async run({ input, job, scope, onProgress }: Order, ticket: Ticket, plugins: PluginLink): Promise<JobResult> {
    this.#engine ??= new Engine(await kernels());
    return this.#engine.run(
      { ...job, input: input.data as ImageData },
      {
        plugins,
        reserve: (bytes) => ticket.reserve(bytes),
        pause(fraction) {
          onProgress?.(fraction);
          scope.throwIfAborted();
          return breathe()?.then(() => scope.throwIfAborted());
        },
      },
    );
  }
}
