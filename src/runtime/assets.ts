// The built files that travel inside the JavaScript, so that users have nothing to copy or configure.
import kernelsUrl from "../../build/kernels.wasm?url&inline";
import script from "../../build/worker.js?raw";

export function compileKernels(): Promise<WebAssembly.Module> {
  const binary = atob(kernelsUrl.slice(kernelsUrl.indexOf(",") + 1));
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return WebAssembly.compile(bytes);
}

/** The bundle of src/worker/main.ts, where there are workers to run it. */
export const workerScript: string | undefined = script;
