import { Line } from "./line.ts";
import type { Scope } from "./scope.ts";

/** Lets callers through in the order that they came, each when there is room for it. */
export class Gate {
  readonly #line = new Line<{ enter(): boolean; pass(): void }>();
  /** How many have passed after waiting. */
  served = 0;

  get waiting(): number {
    return this.#line.size;
  }

  /**
   * `enter` takes what the caller needs and returns true, or takes nothing and returns false.
   * A caller that need not wait gets no promise.
   */
  pass(enter: () => boolean, scope: Scope): Promise<void> | undefined {
    scope.throwIfAborted();
    if (this.#line.size === 0 && enter()) return;
    return new Promise((resolve, reject) => {
      const pass = () => {
        this.served++;
        stopListening();
        resolve();
      };
      const place = this.#line.push({ enter, pass });
      const stopListening = scope.onAbort((reason) => {
        this.#line.remove(place);
        reject(reason);
        this.advance();
      });
    });
  }

  /** To be called whenever room is made. */
  advance(): void {
    while (this.#line.first?.enter()) this.#line.shift().pass();
  }
}

/** Bounds how many calls run at once. */
export class Limiter {
  readonly #gate = new Gate();
  #free: number;

  constructor(concurrency: number) {
    this.#free = concurrency;
  }

  async run<T>(work: () => Promise<T>, scope: Scope): Promise<T> {
    await this.#gate.pass(() => this.#free > 0 && this.#free-- > 0, scope);
    try {
      scope.throwIfAborted();
      return await work();
    } finally {
      this.#free++;
      this.#gate.advance();
    }
  }
}
