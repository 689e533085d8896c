// Runs steps and codecs on their own, below the pipeline.
import { toLayout } from "../../src/image/layout.ts";
import { DEFAULT_LIMITS } from "../../src/image/limits.ts";
import { gatherPixels, streamPixels } from "../../src/image/pixels.ts";
import { compileKernels } from "../../src/runtime/assets.ts";
import { instantiate } from "../../src/wasm/kernels.ts";
import { JobWorkspace } from "../../src/worker/job-workspace.ts";

const module = await compileKernels();

export async function createWorkspace({ limits = {}, partial = false } = {}) {
  const job = { limits: { ...DEFAULT_LIMITS, ...limits }, partial };
  const instance = await instantiate(module);
  instance.arena.open(job.limits.memory);
  return new JobWorkspace(instance, job, { reserve() {}, pause() {} });
}

/** Takes pixels through a function from one picture to another. */
export async function transform(pixels, step, { alpha = false } = {}) {
  const { picture, run } = streamPixels(await createWorkspace(), pixels, alpha);
  const output = toLayout(await step(picture), "rgba");
  const data = gatherPixels(output);
  await run();
  return { data, width: output.shape.width, height: output.shape.height };
}
