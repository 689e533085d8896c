// Stands in for assets.ts in the build for Cloudflare, which allows no compiling at run time and has no workers.
// The build puts this file beside the entries
import kernels from "./kernels.wasm";

export async function compileKernels(): Promise<WebAssembly.Module> {
  return kernels;
}

export const workerScript: string | undefined = undefined;
