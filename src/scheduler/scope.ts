type Listener = (reason: unknown) => void;

function tellNow(listener: Listener, reason: unknown): () => void {
  listener(reason);
  return () => {};
}

/**
 * The lifetime of some work. It does what an `AbortController` does at a fraction of the cost, since the
 * `AbortSignal` is made only for those who ask for it.
 */
export class Scope {
  aborted = false;
  reason: unknown;
  #listeners: Set<Listener> | undefined;
  #controller: AbortController | undefined;

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.aborted) this.#controller.abort(this.reason);
    return this.#controller.signal;
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.#listeners ?? []) listener(reason);
    this.#controller?.abort(reason);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  /** Calls `listener` on an abort, at once if there has been one. Returns the way to stop listening. */
  onAbort(listener: Listener): () => void {
    if (this.aborted) return tellNow(listener, this.reason);
    this.#listeners ??= new Set();
    const listeners = this.#listeners.add(listener);
    return () => listeners.delete(listener);
  }

  /** Settles as `work` does, or rejects on an abort without waiting for it. */
  race<T>(work: T | PromiseLike<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stopListening = this.onAbort(reject);
      Promise.resolve(work).then(resolve, reject).then(stopListening);
    });
  }

  async sleep(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    await this.race(new Promise((resolve) => (timer = setTimeout(resolve, ms)))).finally(() => clearTimeout(timer));
  }
}

export const abortError = (message: string): Error => new DOMException(message, "AbortError");

/** All who follow one signal share a listener, since Node warns of a leak at the eleventh. */
const followers = new WeakMap<AbortSignal, Set<Listener>>();

function tellFollowers(this: AbortSignal): void {
  for (const listener of followers.get(this) ?? []) listener(this.reason);
}

/** Like `Scope.onAbort`, for a caller's signal. */
export function follow(signal: AbortSignal | undefined, listener: Listener): () => void {
  if (!signal) return () => {};
  if (signal.aborted) return tellNow(listener, signal.reason);
  const listeners = followers.get(signal) ?? new Set();
  followers.set(signal, listeners);
  if (listeners.size === 0) signal.addEventListener("abort", tellFollowers);
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) signal.removeEventListener("abort", tellFollowers);
  };
}
