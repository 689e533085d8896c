import { PixmillError } from "../errors/pixmill-error.ts";
import type { Host, Job, JobResult } from "./job.ts";

/** Runs jobs, one at a time, on the thread that it is made on. */
export class Engine {
  readonly module: WebAssembly.Module;

  constructor(module: WebAssembly.Module) {
    this.module = module;
  }

  async run(_job: Job, _host: Host): Promise<JobResult> {
    throw new PixmillError("unsupported", "No format can be read yet.");
  }
}
