// Loads a library that Emscripten built. It is compiled once, and each task gets an instance of its own, so a damaged
// file harms no other and the heap is given back.
import { messageOf, PixmillError } from "../../errors/pixmill-error.ts";
import { isEdge, server } from "../../runtime/environment.ts";

const PAGE = 65536;

export interface Library {
  /** Its name on npm. */
  readonly name: string;
  /** The URL of its ES module, and of its WebAssembly unless that is inside. */
  readonly script: string;
  readonly wasm?: string;
}

interface Loaded {
  create(settings: object): unknown;
  module?: WebAssembly.Module;
}

const loaded = new Map<string, Loaded>();

async function download(url: string): Promise<BufferSource> {
  if (server && url.startsWith("file:")) return server.getBuiltinModule("node:fs").promises.readFile(new URL(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} has status ${response.status}.`);
  return response.arrayBuffer();
}

async function load({ name, script, wasm }: Library): Promise<Loaded> {
  try {
    const [exported, module] = await Promise.all([
      import(/* @vite-ignore */ /* webpackIgnore: true */ script),
      wasm === undefined ? undefined : download(wasm).then((bytes) => WebAssembly.compile(bytes)),
    ]);
    return { create: exported.default, module };
  } catch (cause) {
    const way = isEdge ? "Edge runtimes cannot load it." : `Install it with: npm install ${name}`;
    throw new PixmillError("unsupported", `The library ${name} could not be loaded (${messageOf(cause)}). ${way}`, {
      cause,
    });
  }
}

/** A header can lie about what its data inflates to, so the heap is held to `memory`. */
export async function withLibrary<T>(library: Library, memory: number, work: (module: never) => T): Promise<T> {
  const known = loaded.get(library.script) ?? (await load(library));
  loaded.set(library.script, known);
  let outgrown = false;

  function confine(heap: WebAssembly.Memory): void {
    const grow = heap.grow.bind(heap);
    heap.grow = (pages) => {
      outgrown ||= heap.buffer.byteLength + pages * PAGE > memory;
      if (outgrown) throw new RangeError("The heap is at its limit.");
      return grow(pages);
    };
  }

  const module = await known.create({
    // Libraries write their failures to the console, besides returning them.
    print() {},
    printErr() {},
    // Without this, the script works out its own file's place, which throws where it was bundled.
    locateFile: String,
    instantiateWasm(this: { wasmBinary: BufferSource }, imports: WebAssembly.Imports, done: (made: object) => void) {
      known.module ??= new WebAssembly.Module(this.wasmBinary);
      const instance = new WebAssembly.Instance(known.module, imports);
      for (const value of Object.values(instance.exports)) if (value instanceof WebAssembly.Memory) confine(value);
      done(instance);
      return instance.exports;
    },
  });

  // A library that is refused memory may throw anything, or carry on and give nonsense.
  try {
    const result = work(module as never);
    if (!outgrown) return result;
  } catch (error) {
    if (!outgrown) throw error;
  }
  const allowed = `the ${Math.ceil(memory / 2 ** 20)} MB that its stated size and limits.memory allow`;
  throw new PixmillError("too-large", `For this picture, ${library.name} needs more memory than ${allowed}.`);
}
