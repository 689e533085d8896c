// Runs steps and codecs on their own, below the pipeline.
import { DEFAULT_LIMITS } from "../../src/image/limits.ts";
import { compileKernels } from "../../src/runtime/assets.ts";
import { instantiate } from "../../src/wasm/kernels.ts";
import { JobWorkspace } from "../../src/worker/job-workspace.ts";

const module = await compileKernels();

export async function createWorkspace({ limits = {}, partial = false } = {}) {
  const job = { limits: { ...DEFAULT_LIMITS, ...limits }, partial };
  return new JobWorkspace(await instantiate(module), job, { reserve() {}, pause() {} });
}
