// Finds a peer library's files, and runs a task on them in a thread of its own. A library holds its thread for seconds
// and cannot be interrupted, so there it blocks nothing, and an abort can simply end the thread.
import { type Remote, transfer, wrap } from "comlink";
import script from "../../build/library-thread.js?raw";
import type { PluginContext } from "../codecs/plugin.ts";
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { setBackgroundTimeout } from "../runtime/environment.ts";
import { adopt, startWorker, type Thread } from "../runtime/threads.ts";
import { follow, Scope } from "../scheduler/scope.ts";
import { open, type Reply } from "../worker/reply.ts";
import { perform, type Request, type Results, type TaskName } from "./tasks/index.ts";
import type { LibraryService } from "./thread.ts";

const IDLE_TIMEOUT = 10_000;

/**
 * A file's URL. Node, Deno, Bun and import maps resolve its name. Bundlers instead copy a file that is named in
 * `new URL(..., import.meta.url)`, and only when that is written out in full, so the caller passes it as `bundled`.
 */
export function locate(name: string, bundled: () => URL): string {
  try {
    return import.meta.resolve(name);
  } catch {
    if (!import.meta.url) return name;
    // Where nothing copied it, as under Vite's server, the name was taken for a path in this package. Peers lie beside it.
    return bundled().href.replace(`/pixmill/dist/${name}`, `/${name}`);
  }
}

const died = (cause: unknown) =>
  new PixmillError("worker-died", `A codec's worker died: ${messageOf(cause)}`, { cause });

/** The last one used is used first, so that the others can retire. */
const idle = new Set<LibraryThread>();

class LibraryThread {
  readonly #life = new Scope();
  readonly #thread: Thread = adopt(startWorker(script), (cause) => this.end(died(cause)));
  readonly #service: Remote<LibraryService> = wrap(this.#thread.endpoint);
  #cancelRetirement?: () => void;
  started = false;

  end(reason: unknown): void {
    idle.delete(this);
    this.#life.abort(reason);
    this.#thread.terminate();
  }

  async run<Name extends TaskName>(request: Request<Name>, signal: AbortSignal): Promise<Results[Name]> {
    idle.delete(this);
    this.#cancelRetirement?.();
    this.#thread.keepProcessAlive(true);
    const stopFollowing = follow(signal, (reason) => this.end(reason));
    try {
      this.started ||= await this.#life.race(this.#service.ping());
      const bytes = new Uint8Array(request.bytes);
      const sent = transfer({ ...request, bytes }, [bytes.buffer]);
      const answer = await this.#life.race<Reply<unknown>>(this.#service.perform(sent));
      idle.add(this);
      this.#cancelRetirement = setBackgroundTimeout(() => this.end(undefined), IDLE_TIMEOUT);
      return open(answer) as Results[Name];
    } finally {
      stopFollowing();
      this.#thread.keepProcessAlive(false);
    }
  }
}

export async function runTask<Name extends TaskName>(
  request: Request<Name>,
  { inline, signal, warn }: PluginContext,
): Promise<Results[Name]> {
  if (inline) return perform(request);
  let thread: LibraryThread | undefined;
  try {
    thread = [...idle].pop() ?? new LibraryThread();
    return await thread.run(request, signal);
  } catch (error) {
    if (signal.aborted || thread?.started) throw error;
    const way = 'Allow "worker-src blob:", or give the codec to serve({ codecs }).';
    const why = messageOf(error instanceof PixmillError ? error.cause : error);
    warn(`A codec's worker could not be started (${why}), so it ran on the calling thread. ${way}`);
    return perform(request);
  }
}
