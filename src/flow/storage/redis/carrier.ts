// The carrier for engines on many machines. No engine owns a run: whichever has an event steps it, and of two commits
// at once the loser steps again. Calls and timers travel as BullMQ's jobs.
import { setTimeout } from "node:timers/promises";
import type { Job } from "bullmq";
import type { Carrier, CarrierHost } from "../../engine/carrier.ts";
import type { Run } from "../../engine/run.ts";
import type { Command } from "../../interpreter/step.ts";
import type { Storage } from "../storage.ts";
import { Calls } from "./calls.ts";
import { Intake } from "./intake.ts";
import { callAt, jobIdOf, type Pointer, queueFor, STEPS, TIMERS } from "./jobs.ts";
import type { Link } from "./link.ts";
import { Outbox, type Parts } from "./outbox.ts";
import { queueOf, Registry } from "./registry.ts";

/** Calls at once of a participant that is not a pipeline, and that was registered with no `concurrency`. */
const CALLS_AT_ONCE = 16;
const STEPS_AT_ONCE = 32;
/** How many times in `stalledAfter` a worker looks for what others have left undone. */
const UPKEEPS = 6;
/** How long a closing engine gives Redis to take its jobs back. */
const FAREWELL = 5000;

export class QueueCarrier implements Carrier {
  readonly #parts: Parts;
  readonly #outbox: Outbox;
  readonly #intake: Intake;
  readonly #calls: Calls;
  #unlisten: (() => void) | undefined;
  /** Settles when the registry has this engine's participants, and their queues are being served. */
  #joined: Promise<void> | undefined;
  #upkeep: Promise<void> | undefined;
  #nextUpkeep = Infinity;
  #closed = false;

  constructor(storage: Storage, link: Link, stalledAfter: number, host: CarrierHost) {
    const registry = new Registry(link, host.participants);
    this.#parts = { storage, link, redis: link.dial(), host, registry, stalledAfter };
    this.#outbox = new Outbox(this.#parts);
    this.#intake = new Intake(this.#parts);
    this.#calls = new Calls(host);
  }

  describe(name: string) {
    return this.#parts.registry.find(name);
  }

  registered(): void {
    if (this.#parts.host.worker) this.#join().catch(this.#parts.host.fault);
  }

  /** A worker does nothing until it has a participant or a run, or it would fail runs for what it is about to register. */
  #join(): Promise<void> {
    const joined: Promise<void> = Promise.allSettled([this.#joined]).then(async () => {
      try {
        await this.#serve();
      } catch (error) {
        if (this.#joined === joined) this.#joined = undefined;
        throw error;
      }
    });
    this.#nextUpkeep = Math.min(this.#nextUpkeep, Date.now());
    this.#joined = joined;
    return joined;
  }

  async #serve(): Promise<void> {
    const { link, host, registry } = this.#parts;
    if (this.#closed) return;
    this.#unlisten ??= link.listen({
      participants: () => this.registered(),
      cancelled: (id) => this.holds(id) && host.visit(id).catch(host.fault),
    });
    await registry.refresh();
    for (const queue of [STEPS, TIMERS]) {
      this.#intake.serve(queue, { concurrency: STEPS_AT_ONCE, process: (job) => this.#process(job) });
    }
    for (const { name, consumer, concurrency, usesPool } of host.participants.all()) {
      if (!consumer) continue;
      this.#intake.serve(queueOf(name), {
        concurrency: concurrency ?? (usesPool ? "pool" : CALLS_AT_ONCE),
        process: (job) => this.#calls.take(job, consumer),
      });
    }
  }

  async #process({ name, data }: Job<Pointer>): Promise<void> {
    const { host, registry } = this.#parts;
    const { run: id, nonce, key } = data;
    const onlyIf = (run: Run) => run.summary?.nonce === nonce;
    if (name === "step") await host.visit(id, { type: "continue" });
    else if (name === "timer") await host.visit(id, { type: "timer", key }, { onlyIf });
    else {
      // A call that a worker has taken is that worker's to cancel, but a kill waits for no one.
      const call = callAt(data, await host.visit(id));
      if (!call?.cancel) return;
      const job = await this.#outbox.queue(queueFor(call.participant, registry)).getJob(jobIdOf(data, "call"));
      if (call.cancel === "kill" || !job?.attemptsStarted) await host.visit(id, { type: "reply", key }, { onlyIf });
    }
  }

  async claim(): Promise<boolean> {
    if (this.#parts.host.worker) await (this.#joined ?? this.#join());
    return this.#parts.host.worker;
  }

  holds(id: string): boolean {
    return this.#calls.holds(id);
  }

  async send(run: Run, _theirs: unknown, own?: readonly Command[]): Promise<void> {
    this.#calls.review(run);
    if (own) this.#outbox.send(run, own);
  }

  /** The runs with calls in hand are looked into, in case a cancellation was published while Redis was away. */
  async sweep(): Promise<Iterable<string>> {
    if (Date.now() >= this.#nextUpkeep) {
      this.#upkeep ??= this.#keepUp()
        .catch(this.#parts.host.fault)
        .finally(() => {
          this.#upkeep = undefined;
        });
    }
    return this.#calls.held();
  }

  async #keepUp(): Promise<void> {
    const interval = this.#parts.stalledAfter / UPKEEPS;
    this.#nextUpkeep = Date.now() + interval;
    await this.#parts.registry.refresh();
    await (this.#joined ?? this.#join());
    await this.#outbox.sweep(Date.now() - interval);
    await this.#outbox.audit();
  }

  drain(): Promise<void> {
    return this.#intake.drain();
  }

  async close(): Promise<void> {
    const { redis } = this.#parts;
    this.#closed = true;
    this.#unlisten?.();
    this.#calls.close();
    const farewell = Promise.all([this.drain(), this.#outbox.flush(), this.#upkeep]);
    // What is left undone is still in the outbox, or will be found to have stalled.
    const lost = new Promise((resolve) => redis.once("close", resolve));
    await Promise.race([farewell, lost, setTimeout(FAREWELL, null, { ref: false })]);
    await this.#intake.disconnect();
    redis.disconnect();
  }
}
