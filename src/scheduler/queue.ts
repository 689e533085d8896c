import { PixmillError } from "../errors/pixmill-error.ts";
import { bound, options } from "../errors/rules.ts";
import { Line } from "./line.ts";

export interface QueueOptions {
  /** How many items it holds before `push` waits. The default is no bound. */
  capacity?: number;
}

interface Push<T> {
  readonly item: T;
  resolve(): void;
  reject(error: Error): void;
}

const DONE = { done: true, value: undefined } as const;

const checkOptions = options<QueueOptions>({ capacity: bound(0) });

const refusal = (why: string) => new PixmillError("invalid-option", `${why}, so this item was not taken.`);

/** A source that can be added to while it is being read. */
export class Queue<T> implements AsyncIterable<T> {
  readonly #capacity: number;
  readonly #items = new Line<T>();
  readonly #pushes = new Line<Push<T>>();
  readonly #reads = new Line<(result: IteratorResult<T>) => void>();
  /** Why it takes no more, once it does not. */
  #closed: string | undefined;

  constructor(settings?: QueueOptions) {
    this.#capacity = checkOptions(settings, "createQueue").capacity ?? Infinity;
  }

  /** How many items it has accepted that have not been read. They stay when a batch ends early, for another to read. */
  get size(): number {
    return this.#items.size;
  }

  /** Resolves when the item has been accepted. Rejects if the queue is closed, or its batch ends first. */
  push(item: T): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw refusal(this.#closed);
      this.#pushes.push({ item, resolve, reject });
      this.#advance();
    });
  }

  /** Takes no more. What was pushed is still read, and then the batch ends. */
  close(): void {
    this.#closed ??= "The queue is closed";
    this.#advance();
  }

  [Symbol.asyncIterator](): AsyncIterator<T> {
    return {
      next: () =>
        new Promise((resolve) => {
          this.#reads.push(resolve);
          this.#advance();
        }),
      return: async () => {
        this.#closed = "The batch that read the queue has ended";
        for (const { reject } of this.#pushes.clear()) reject(refusal(this.#closed));
        this.#advance();
        return DONE;
      },
    };
  }

  #advance(): void {
    while (this.#pushes.size > 0 && this.#items.size < this.#capacity + this.#reads.size) {
      const { item, resolve } = this.#pushes.shift();
      this.#items.push(item);
      resolve();
    }
    while (this.#reads.size > 0 && (this.#items.size > 0 || this.#closed)) {
      this.#reads.shift()(this.#items.size > 0 ? { done: false, value: this.#items.shift() } : DONE);
    }
  }
}

export const createQueue = <T>(settings?: QueueOptions): Queue<T> => new Queue(settings);
