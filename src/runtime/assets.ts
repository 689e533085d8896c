// The built files that travel inside the JavaScript, so that users have nothing to copy or configure.
import kernelsHex from "../../build/kernels.hex?raw";
import script from "../../build/worker.js?raw";

/** The low four bits of a digit are its value, and those of a letter are nine short of it. */
const nibble = (code: number) => (code & 15) + 9 * (code >> 6);

/** Base64 would be shorter, but it hides repeats from gzip and so is a fifth larger as served. */
function fromHex(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length / 2);
  for (let i = 0; i < bytes.length; i++) {
    bytes[i] = (nibble(text.charCodeAt(2 * i)) << 4) | nibble(text.charCodeAt(2 * i + 1));
  }
  return bytes;
}

export async function compileKernels(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(fromHex(kernelsHex));
}

/** The bundle of src/worker/main.ts, where there are workers to run it. */
export const workerScript: string | undefined = script;
