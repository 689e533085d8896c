// Puts each commit's jobs in their queues. The commit also enters itself in the outbox, and is struck off once they are
// there, so if this process dies in between, another finds the entry and sends the run's jobs again.
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { CarrierHost } from "../../engine/carrier.ts";
import type { Run } from "../../engine/run.ts";
import type { Command } from "../../interpreter/step.ts";
import { listAll, type RunSummary, type Storage } from "../storage.ts";
import { allCommands, jobIdOf, type Order, ordersFor, TIMERS } from "./jobs.ts";
import { infoValue, type Link } from "./link.ts";
import type { Registry } from "./registry.ts";
import { outboxEntry } from "./runs.ts";

/** A job fails only if Redis did, since a participant's failure is a reply. So it is tried until it is done. */
const JOB_OPTIONS = { attempts: 2 ** 31 - 1, backoff: 1000, removeOnComplete: true, stackTraceLimit: 1 };
/** Nothing here reads BullMQ's stream of events. */
const EVENTS_KEPT = 100;
const JOBS_A_BATCH = 1000;
const ENTRIES_A_SWEEP = 1000;

export interface Parts {
  storage: Storage;
  link: Link;
  /** A connection that waits out any outage, as BullMQ needs. */
  redis: Redis;
  host: CarrierHost;
  registry: Registry;
  stalledAfter: number;
}

export class Outbox {
  readonly #parts: Parts;
  readonly #queues = new Map<string, Queue>();
  readonly #sending = new Set<Promise<unknown>>();
  #server: { id: string; seenAt: number } | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  queue(name: string): Queue {
    const { link, redis } = this.#parts;
    const queue =
      this.#queues.get(name) ??
      new Queue(name, {
        connection: redis,
        prefix: link.key("queue"),
        defaultJobOptions: JOB_OPTIONS,
        streams: { events: { maxLen: EVENTS_KEPT } },
        skipVersionCheck: true,
        skipWaitingForReady: true,
      }).on("error", () => {});
    this.#queues.set(name, queue);
    return queue;
  }

  /** Follows a commit of this engine's. The run does not wait for it. */
  send(run: Run, commands: readonly Command[]): void {
    const sending = this.#send(run, commands)
      .catch(this.#parts.host.fault)
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }

  async flush(): Promise<void> {
    await Promise.all(this.#sending);
  }

  async #send(run: Run, commands: readonly Command[]): Promise<void> {
    const { link, redis, registry } = this.#parts;
    const summary = run.summary as RunSummary;
    const pointer = (key: string) => ({ run: run.id, nonce: summary.nonce, key });
    const cleared = commands.filter(({ type }) => type === "clear-timer");
    await Promise.all([
      commands.some(({ type }) => type === "cancel") && redis.publish(link.key("cancelled"), run.id),
      ...cleared.map(({ key }) => this.queue(TIMERS).remove(jobIdOf(pointer(key), "timer"))),
      this.#add(ordersFor(run, commands, registry)),
    ]);
    if (summary.dueAt !== null) await redis.zrem(link.key("outbox"), outboxEntry(summary));
  }

  /** BullMQ ignores a job whose id is in its queue already. */
  async #add(orders: Order[]): Promise<void> {
    for (let start = 0; start < orders.length; start += JOBS_A_BATCH) {
      const batch = orders.slice(start, start + JOBS_A_BATCH);
      const jobsOf = (name: string) => batch.filter(({ queue }) => queue === name);
      const names = new Set(batch.map(({ queue }) => queue));
      await Promise.all(Array.from(names, (name) => this.queue(name).addBulk(jobsOf(name))));
    }
  }

  /** A run in a later format is left to the workers that can read it. */
  async #resend(id: string): Promise<boolean> {
    const { host, registry } = this.#parts;
    try {
      const run = await host.visit(id);
      if (run.summary) await this.#add(ordersFor(run, allCommands(run), registry));
      return true;
    } catch (error) {
      if (Object(error).code !== "unsupported") throw error;
      return false;
    }
  }

  /** Sends again for the commits that have been in the outbox since `before`. */
  async sweep(before: number): Promise<void> {
    const { link, redis } = this.#parts;
    const key = link.key("outbox");
    const entries = await redis.zrangebyscore(key, "-inf", before, "LIMIT", 0, ENTRIES_A_SWEEP);
    const sent = new Map<string, boolean>();
    for (const entry of entries) {
      const id = entry.slice(entry.indexOf(" ") + 1);
      sent.set(id, sent.get(id) ?? (await this.#resend(id)));
      if (sent.get(id)) await redis.zrem(key, entry);
    }
  }

  /**
   * A Redis that restarts or fails over may have lost a commit, and yet be told that its job is done. So one worker
   * sends the jobs of every live run again, once the locks from before have run out.
   */
  async audit(): Promise<void> {
    const { link, redis, storage, stalledAfter } = this.#parts;
    const [info, audited] = await Promise.all([redis.info("server"), redis.get(link.key("audited"))]);
    const id = infoValue(info, "run_id") ?? "";
    if (this.#server?.id !== id) this.#server = { id, seenAt: Date.now() };
    if (audited === id || Date.now() < this.#server.seenAt + stalledAfter) return;
    // No run can have this id.
    const release = await storage.lease(".");
    if (!release) return;
    try {
      for (const query of [{ dueBy: Infinity }, { status: "paused" } as const]) {
        for await (const run of listAll(storage, query)) await this.#resend(run.id);
      }
      await redis.set(link.key("audited"), id);
    } finally {
      await release();
    }
  }
}
