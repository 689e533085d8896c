import { PixmillError } from "../errors/pixmill-error.ts";
import { orientSize } from "../image/orientation.ts";
import type { Pixels } from "../image/shape.ts";
import { wholeView } from "../ops/geometry/view.ts";
import { type Instance, instantiate } from "../wasm/kernels.ts";
import { planBranch } from "./branch.ts";
import { Draft } from "./draft.ts";
import { enforceSize, openInput } from "./input.ts";
import type { Host, Job, JobResult } from "./job.ts";
import { JobWorkspace } from "./job-workspace.ts";
import { Plan } from "./plan.ts";

/** Memory never shrinks, so an instance that has grown past this is dropped. */
const LARGEST_KEPT = 64 * 2 ** 20;

/** Runs jobs, one at a time, on the thread that it is made on. */
export class Engine {
  readonly #module: WebAssembly.Module;
  #instance?: Instance;

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  async run(job: Job, host: Host): Promise<JobResult> {
    // A job that never ends, as when an edge request is cancelled, takes its instance with it.
    const spare = this.#instance;
    this.#instance = undefined;
    const instance = spare ?? (await instantiate(this.#module));
    instance.arena.open(job.limits.memory);
    const workspace = new JobWorkspace(instance, job, host);
    let trapped = false;
    try {
      return await execute(job, workspace, host);
    } catch (cause) {
      trapped = cause instanceof WebAssembly.RuntimeError;
      if (cause instanceof PixmillError && workspace.stage > 0)
        cause.stage ??= job.steps[workspace.stage]?.name ?? "compress";
      throw trapped ? new PixmillError("corrupt", "This file could not be decoded.", { cause }) : cause;
    } finally {
      if (!trapped && instance.arena.capacity <= LARGEST_KEPT) {
        instance.arena.release();
        this.#instance = instance;
      }
    }
  }
}

async function execute(job: Job, workspace: JobWorkspace, host: Host): Promise<JobResult> {
  const input = await openInput(job.input, job.limits, host.plugins);
  const { source, format, size, frames, orientation } = input;
  enforceSize(job.limits, source, frames, "This picture is");
  const origin = job.origin ?? { format, lossless: source.lossless, exif: source.exif?.slice() };

  const plan = new Plan(input, workspace, (image) => decodeAside(image, workspace));
  const draft = new Draft(plan, { view: wholeView(source, orientation) });
  const steps = job.steps.map((step, stage) => ({ ...step, stage }));
  const make = planBranch(plan, draft, steps, { origin, bare: job.output === "pixels", stage: steps.length });
  workspace.enter(0);
  const decoding = plan.startDecoder();
  workspace.follow(decoding.picture);
  const finish = await make();

  await workspace.waitFor(host.reserve(workspace.arena.cost));
  await decoding.run();
  const rendition = await finish();
  return {
    ...rendition,
    source: { format, ...orientSize(source, orientation), size, frames },
    origin,
    warnings: [...workspace.warnings],
    times: workspace.times(),
  };
}

/** Decodes a second image, such as an overlay, in the midst of planning a job. */
function decodeAside(input: Uint8Array | Pixels, workspace: JobWorkspace): Promise<Pixels> {
  const job: Job = { input, steps: [], output: "pixels", limits: workspace.limits, partial: false };
  const host: Host = { plugins: workspace.plugins, reserve() {}, pause: () => workspace.pause() };
  return workspace.arena.borrow(async () => {
    const { bytes, width, height } = await execute(job, new JobWorkspace(workspace, job, host), host);
    return { data: bytes, width, height };
  });
}
