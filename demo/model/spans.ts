// When each picture of the latest batch was on a worker.
import { signal } from "@preact/signals";
import type { Picture } from "./pictures.ts";

export interface Span {
  picture: Picture;
  start: number;
  /** Infinite while it runs. */
  end: number;
}

/** In the order in which they began. */
export const spans = signal<readonly Span[]>([]);

export function clearSpans(): void {
  spans.value = [];
}

export function beginSpan(picture: Picture): void {
  spans.value = [...spans.value, { picture, start: performance.now(), end: Infinity }];
}

export function endSpan(picture: Picture): void {
  const isOpen = (span: Span) => span.picture === picture && span.end === Infinity;
  spans.value = spans.value.map((span) => (isOpen(span) ? { ...span, end: performance.now() } : span));
}

/** The pool does not say which worker has a job, so each span goes to the lane that came free first. */
export function intoLanes(all: readonly Span[], count: number): Span[][] {
  const lanes = Array.from({ length: count }, (): Span[] => []);
  const freeAt = (lane: Span[]) => lane.at(-1)?.end ?? 0;
  for (const span of all) lanes.reduce((first, lane) => (freeAt(lane) < freeAt(first) ? lane : first)).push(span);
  return lanes;
}

/** The time for which any worker was busy, which leaves out pauses. */
export function busyTime(all: readonly Span[], now: number): number {
  let total = 0;
  let counted = 0;
  for (const { start, end } of all) {
    const until = Math.max(Math.min(end, now), counted);
    total += until - Math.max(start, counted);
    counted = until;
  }
  return total;
}
