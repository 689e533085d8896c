import { rule } from "../errors/rules.ts";

export type Source<T> = Iterable<T> | AsyncIterable<T> | ReadableStream<T>;

export interface Reader<T> {
  next(): IteratorResult<T> | PromiseLike<IteratorResult<T>>;
  close(): unknown;
}

/** A source, as far as it can be told apart. Safari cannot iterate a `ReadableStream`. */
type AnySource<T> = Partial<Iterable<T> & AsyncIterable<T> & Pick<ReadableStream<T>, "getReader">> & {
  destroy?(): void;
};

export function isStream(value: unknown): value is AsyncIterable<unknown> | ReadableStream<unknown> {
  const source: AnySource<unknown> = Object(value);
  return Boolean(source.getReader ?? source[Symbol.asyncIterator]);
}

/** Strings and bytes are iterable, but whoever passes one meant it as one item. */
export const checkSource = rule<Source<unknown>>(
  "a list, an iterable, an async iterable or a ReadableStream of items",
  (value) =>
    isStream(value) ||
    (typeof value === "object" && Symbol.iterator in Object(value) && !(value instanceof Uint8Array)),
);

/** One face for every kind of source. Closing a stream acts at once, even while a read is waiting. */
export function openSource<T>(from: Source<T>): Reader<T> {
  const source: AnySource<T> = from;
  if (source.getReader) {
    const reader = source.getReader();
    return { next: () => reader.read() as Promise<IteratorResult<T>>, close: () => reader.cancel() };
  }
  const iterator = source[Symbol.asyncIterator]?.() ?? (from as Iterable<T>)[Symbol.iterator]();
  return {
    next: () => iterator.next(),
    close() {
      // A Node stream's iterator is a generator, whose `return` waits behind a pending `next`.
      // A server's request is spared, since destroying it would take the response's socket too.
      if ("pipe" in source && !("method" in source && source.method)) source.destroy?.();
      return iterator.return?.();
    },
  };
}

/** Closes a source that will not be read on, when a failure to close it changes nothing. */
export async function abandon(reader: () => Reader<unknown>): Promise<void> {
  try {
    await reader().close();
  } catch {}
}

export const isPromise = <T>(value: T | PromiseLike<T>): value is PromiseLike<T> =>
  typeof (value as PromiseLike<T> | undefined)?.then === "function";
