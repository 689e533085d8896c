// Takes jobs from BullMQ's queues, no more than this process has room for.
import { type Job, WaitingError, Worker } from "bullmq";
import type { Pointer } from "./jobs.ts";
import type { Parts } from "./outbox.ts";

/** Each of the pool's workers has an image and its next, while one more is fetched and the last is stored. */
const CALLS_A_LANE = 4;
const RETRY_DELAY = 1000;

export interface Service {
  /** With "pool", it shares the pool's room with the other such queues. */
  concurrency: number | "pool";
  process(job: Job<Pointer>): Promise<void>;
}

interface Desk {
  service: Service;
  worker: Worker<Pointer>;
  active: number;
}

/** An outage is reported by the commands that it fails, and not at each try to reconnect. */
const isOutage = (error: Error) => "syscall" in error || error instanceof AggregateError;

export class Intake {
  readonly #parts: Parts;
  readonly #desks = new Map<string, Desk>();
  #draining: Promise<unknown> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  serve(queue: string, service: Service): void {
    if (this.#draining) return;
    const known = this.#desks.get(queue);
    if (known) known.service = service;
    else this.#open(queue, service);
    this.#shareRoom();
  }

  #open(queue: string, service: Service): void {
    const { link, redis, host, stalledAfter } = this.#parts;
    const worker = new Worker<Pointer>(queue, (job) => this.#process(desk, job), {
      connection: redis,
      prefix: link.key("queue"),
      lockDuration: stalledAfter,
      stalledInterval: Math.ceil(stalledAfter / 4),
      // BullMQ would drop the job before its run had been told, so `Calls` does the giving up.
      maxStalledCount: 2 ** 31 - 1,
      runRetryDelay: RETRY_DELAY,
    });
    const desk: Desk = { service, worker, active: 0 };
    worker.on("error", (error) => isOutage(error) || host.fault(error));
    this.#desks.set(queue, desk);
  }

  async #process(desk: Desk, job: Job<Pointer>): Promise<void> {
    desk.active++;
    this.#shareRoom();
    try {
      if (this.#draining) throw new WaitingError();
      await desk.service.process(job);
    } catch (error) {
      if (!this.#draining) {
        this.#parts.host.fault(error);
        throw error;
      }
      // Another worker can have it now, without waiting for its lock to run out.
      await job.moveToWait(job.token);
      throw new WaitingError();
    } finally {
      desk.active--;
      this.#shareRoom();
    }
  }

  /** A queue may fill what room is free. BullMQ lets each take one job whatever the room, so none is starved. */
  #shareRoom(): void {
    const desks = [...this.#desks.values()];
    const pooled = desks.filter(({ service }) => service.concurrency === "pool");
    const free = CALLS_A_LANE * this.#parts.host.lanes - pooled.reduce((sum, { active }) => sum + active, 0);
    for (const { service, worker, active } of desks) {
      worker.concurrency = service.concurrency === "pool" ? Math.max(active + free, 1) : service.concurrency;
    }
  }

  /** Resolves when the jobs in hand are done. */
  async drain(): Promise<void> {
    this.#draining ??= Promise.all(Array.from(this.#desks.values(), ({ worker }) => worker.close()));
    await this.#draining;
  }

  /** Ends a drain that is waiting for a Redis that has gone. */
  async disconnect(): Promise<void> {
    await Promise.all(Array.from(this.#desks.values(), ({ worker }) => worker.getBackend().close(true)));
  }
}
