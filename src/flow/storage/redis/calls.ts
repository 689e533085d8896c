// The calls that this worker has taken from its queues.
import type { Job } from "bullmq";
import type { CarrierHost } from "../../engine/carrier.ts";
import { Flight } from "../../engine/flight.ts";
import type { Consumer } from "../../engine/participants.ts";
import type { Run } from "../../engine/run.ts";
import type { Call } from "../../interpreter/records.ts";
import type { RunEvent } from "../../interpreter/step.ts";
import { callAt, PICK_UP, type Pointer } from "./jobs.ts";

/** A call that has lost this many workers may be what kills them. */
const MOST_STALLS = 5;

/** Is told of the run each time that it is loaded, and of nothing when the engine closes. */
type Watcher = (run?: Run) => void;

function givenUp(key: string, { participant }: Call): RunEvent {
  const message = `${MOST_STALLS} workers died or hung while calling ${participant}. Find out why, and replay this error.`;
  return { type: "reply", key, failure: { name: "PixmillError", code: "worker-died", message } };
}

export class Calls {
  readonly #host: CarrierHost;
  readonly #watchers = new Map<string, Set<{ watcher?: Watcher }>>();

  constructor(host: CarrierHost) {
    this.#host = host;
  }

  holds(id: string): boolean {
    return this.#watchers.has(id);
  }

  held(): Iterable<string> {
    return this.#watchers.keys();
  }

  review(run: Run): void {
    for (const { watcher } of this.#watchers.get(run.id) ?? []) watcher?.(run);
  }

  /** Resolves once the call has its reply, or needs none. */
  async take(job: Job<Pointer>, consumer: Consumer): Promise<void> {
    const { run: id, key } = job.data;
    // Held before it is loaded, so that no cancellation slips between.
    const place: { watcher?: Watcher } = {};
    const places = (this.#watchers.get(id) ?? new Set()).add(place);
    this.#watchers.set(id, places);
    try {
      const run = await this.#host.visit(id);
      const call = callAt(job.data, run);
      if (!call) return;
      const isSameCall = (run: Run) => callAt(job.data, run)?.at === call.at;
      const flight = new Flight(run, key, call, consumer);
      const reply = await new Promise<RunEvent | undefined>((resolve, reject) => {
        const { fault } = this.#host;
        const isFirstTry = job.attemptsStarted <= 1;
        const isMade = !call.cancel || (isFirstTry && call.cancel !== "kill" && Date.now() < call.at + PICK_UP);
        if (job.stalledCounter >= MOST_STALLS) return resolve(givenUp(key, call));
        if (!isMade && isFirstTry) return resolve({ type: "reply", key });
        if (isMade) flight.perform().then((reply) => flight.stoppedBy || resolve(reply));
        place.watcher = (run) => {
          if (!run) return flight.stop("close").then(() => reject(new Error("The engine has been closed.")));
          const reason = isSameCall(run) ? callAt(job.data, run)?.cancel : "kill";
          if (reason) flight.cancel(reason, fault).then(resolve);
        };
        place.watcher(run);
      });
      place.watcher = undefined;
      await this.#host.visit(id, reply, { onlyIf: isSameCall });
    } finally {
      places.delete(place);
      if (places.size === 0) this.#watchers.delete(id);
    }
  }

  close(): void {
    for (const places of this.#watchers.values()) for (const { watcher } of places) watcher?.();
  }
}
