// The built files that travel inside the JavaScript, so that users have nothing to copy or configure.
import { hex } from "@scure/base";
import kernelsHex from "../../build/kernels.hex?raw";
import script from "../../build/worker.js?raw";

export async function compileKernels(): Promise<WebAssembly.Module> {
  // Base64 would be shorter, but it hides repeats from gzip and so is a fifth larger as served.
  return WebAssembly.compile(hex.decode(kernelsHex));
}

/** The bundle of src/worker/main.ts, where there are workers to run it. */
export const workerScript: string | undefined = script;
