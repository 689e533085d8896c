// Takes every waiting picture through the current job, and starts over when the job changes.
import { computed, effect, signal, batch as together } from "@preact/signals";
import type { Progress } from "pixmill";
import { isBusy, outputOf, type Picture, pictures, type Status, WAITING } from "./pictures.ts";
import { batchPool } from "./pools.ts";
import { job } from "./settings.ts";
import { beginSpan, clearSpans, endSpan } from "./spans.ts";

/** Lets the preview go first, and keeps a slider that is still moving from starting a batch at every step. */
const CALM_MS = 200;

export const paused = signal(false);

/** Pictures are taken one at a time, so those that are added meanwhile join the same batch. */
async function runWaiting(signal: AbortSignal): Promise<void> {
  const taken: Picture[] = [];
  const inFlight = new Set<Picture>();
  const findNext = () => pictures.value.find((picture) => picture.status.value === WAITING && !inFlight.has(picture));

  function* files() {
    for (let next = findNext(); next; next = findNext()) {
      taken.push(next);
      inFlight.add(next);
      yield next.file;
    }
  }

  function onProgress({ index }: Progress) {
    const picture = taken[index];
    if (picture.status.value !== WAITING) return;
    picture.status.value = { is: "working" };
    beginSpan(picture);
  }

  const batch = job.value.map(files(), { pool: batchPool, ordered: false, signal, onProgress });
  const stopFollowing = paused.subscribe((isPaused) => (isPaused ? batch.pause() : batch.resume()));
  try {
    for await (const outcome of batch) {
      const picture = taken[outcome.index];
      inFlight.delete(picture);
      endSpan(picture);
      picture.status.value = outcome.ok
        ? { is: "done", output: outputOf(outcome.result) }
        : { is: "failed", message: outcome.error.message };
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopFollowing();
    inFlight.forEach(endSpan);
  }
  // Some may have come after the source ran dry, while the last ones were finishing.
  if (!signal.aborted && findNext()) await runWaiting(signal);
}

function replaceStatuses(old: (status: Status) => boolean, next: Status): void {
  together(() => {
    for (const { status } of pictures.peek()) if (old(status.peek())) status.value = next;
  });
}

export const cancel = () => replaceStatuses(({ is }) => is === "waiting" || is === "working", { is: "cancelled" });

export const runCancelled = () => replaceStatuses(({ is }) => is === "cancelled", WAITING);

export function keepBatchRunning(): void {
  job.subscribe(() => replaceStatuses(() => true, WAITING));

  const wanted = computed(() => isBusy.value && job.value);
  effect(() => {
    if (!wanted.value) {
      paused.value = false;
      return;
    }
    const stop = new AbortController();
    const timer = setTimeout(() => {
      clearSpans();
      runWaiting(stop.signal);
    }, CALM_MS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  });
}
