// The built files that travel inside the JavaScript, so that users have nothing to copy or configure.
import kernelsUrl from "../../build/kernels.wasm?url&inline";
import script from "../../build/worker.js?raw";
import { fromBase64 } from "./base64.ts";

export async function compileKernels(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(fromBase64(kernelsUrl.slice(kernelsUrl.indexOf(",") + 1)));
}

/** The bundle of src/worker/main.ts, where there are workers to run it. */
export const workerScript: string | undefined = script;
