import { Line } from "./line.ts";
import { Scope } from "./scope.ts";

interface Member<In, Out> {
  readonly item: In;
  readonly scope: Scope;
  resolve(output: Out): void;
  reject(error: unknown): void;
}

/** Handles a group. It gives one output for each item, in order; an `Error` in an item's place fails that item alone. */
export type GroupWork<In, Out> = (take: () => In[], scope: Scope) => Promise<(Out | Error)[]>;

/** Gathers items into groups of `size`, and sends a smaller group when its first item has waited `wait` ms. */
export class Batcher<In, Out> {
  readonly #size: number;
  readonly #wait: number;
  readonly #work: GroupWork<In, Out>;
  readonly #gathered = new Line<Member<In, Out>>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(size: number, wait: number, work: GroupWork<In, Out>) {
    this.#size = size;
    this.#wait = wait;
    this.#work = work;
  }

  async join(item: In, scope: Scope): Promise<Out> {
    scope.throwIfAborted();
    let leave = () => {};
    const output = new Promise<Out>((resolve, reject) => {
      const place = this.#gathered.push({ item, scope, resolve, reject });
      leave = () => this.#gathered.remove(place);
    });
    if (this.#gathered.size === this.#size) this.#send();
    else this.#timer ??= setTimeout(() => this.#send(), this.#wait);
    try {
      return await scope.race(output);
    } finally {
      leave();
      if (this.#gathered.size === 0) this.#stopTimer();
    }
  }

  #stopTimer(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** The call is aborted only when all its items are. Those aborted before it starts are left out of it. */
  async #send(): Promise<void> {
    this.#stopTimer();
    let members = this.#gathered.clear();
    const group = new Scope();
    let living = members.length;
    const listening = members.map(({ scope }) => scope.onAbort((reason) => --living === 0 && group.abort(reason)));
    const take = () => {
      members = members.filter(({ scope }) => !scope.aborted);
      return members.map(({ item }) => item);
    };
    try {
      const outputs = await this.#work(take, group);
      for (const [i, { resolve, reject }] of members.entries()) {
        const output = outputs[i];
        if (output instanceof Error) reject(output);
        else resolve(output);
      }
    } catch (error) {
      for (const { reject } of members) reject(error);
    }
    for (const stopListening of listening) stopListening();
  }
}
