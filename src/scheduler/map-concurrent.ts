import { boolean, bound, callback, integer, options, rule } from "../errors/rules.ts";
import { checkSource, type Source } from "./source.ts";
import { Window } from "./window.ts";

export interface WindowOptions {
  /** The most calls that run at once. */
  concurrency?: number;
  /** The most items held between the source and the consumer. The default is twice `concurrency`. */
  window?: number;
  /** Whether results come in the source's order, as they do by default, or as they finish. */
  ordered?: boolean;
  signal?: AbortSignal;
}

export interface Call {
  readonly index: number;
  /** Aborted when the loop ends before this call has. */
  readonly signal: AbortSignal;
}

const DEFAULT_CONCURRENCY = 8;

export const WINDOW_RULES = {
  concurrency: bound(1),
  window: bound(1),
  ordered: boolean,
  signal: rule<AbortSignal>("an AbortSignal", (value) => "aborted" in Object(value)),
};

const checkOptions = options<WindowOptions>(WINDOW_RULES);

/** Lazily maps any source, endless ones too, through `fn`, several items at a time. */
export function mapConcurrent<In, Out>(
  source: Source<In>,
  fn: (item: In, call: Call) => Out | PromiseLike<Out>,
  settings?: WindowOptions,
): AsyncIterableIterator<Out> {
  checkSource(source, "mapConcurrent's source");
  callback(fn, "mapConcurrent's second argument");
  const { concurrency = DEFAULT_CONCURRENCY, window, ordered = true, signal } = checkOptions(settings, "mapConcurrent");
  return new Window(source, fn, { concurrency, window: window ?? 2 * concurrency, ordered, signal });
}

/** Reads ahead of the consumer, keeping `count` items ready. */
export function prefetch<T>(source: Source<T>, count: number): AsyncIterableIterator<Awaited<T>> {
  checkSource(source, "prefetch's source");
  const window = integer(1)(count, "prefetch's count");
  return new Window(source, (item) => item as Awaited<T>, { concurrency: window, window, ordered: true });
}
