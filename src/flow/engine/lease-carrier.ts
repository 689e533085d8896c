// The carrier for engines that share nothing but a storage. Whichever engine holds a run's lease steps it, makes its
// calls and keeps its timers. When that engine dies, another takes the lease and goes through the outbox.
import { LONGEST_TIMER } from "../../scheduler/retry.ts";
import { FORMAT } from "../interpreter/records.ts";
import type { Command, RunEvent } from "../interpreter/step.ts";
import type { Release, Storage } from "../storage/storage.ts";
import type { Carrier, CarrierHost } from "./carrier.ts";
import { Flight } from "./flight.ts";
import type { Run } from "./run.ts";

/** A run with nothing to do for longer than this is let go, and a sweep takes it up again in time. */
export const LOOKAHEAD = 2000;
const DRAIN_POLL = 10;

interface Hold {
  release: Release;
  nonce?: string;
  flights: Map<string, Flight>;
  timers: Map<string, ReturnType<typeof setTimeout>>;
  inDoubt: boolean;
}

export class LeaseCarrier implements Carrier {
  readonly #storage: Storage;
  readonly #host: CarrierHost;
  readonly #holds = new Map<string, Hold>();
  #draining = false;

  constructor(storage: Storage, host: CarrierHost) {
    this.#storage = storage;
    this.#host = host;
  }

  describe(name: string) {
    return this.#host.participants.describe(name);
  }

  /** Stored calls may have been waiting for the participant. */
  registered(): void {
    for (const hold of this.#holds.values()) hold.inDoubt = true;
  }

  async claim({ id }: Run): Promise<boolean> {
    if (this.#holds.has(id)) return true;
    const release = await this.#storage.lease(id);
    if (release) this.#holds.set(id, { release, flights: new Map(), timers: new Map(), inDoubt: true });
    return release !== undefined;
  }

  holds(id: string): boolean {
    return this.#holds.has(id);
  }

  async sweep(): Promise<string[]> {
    const due = await this.#storage.list({ dueBy: Date.now() + LOOKAHEAD });
    // A run in a later format is left to the engines that wrote it.
    const readable = due.filter(({ format }) => format === FORMAT).reverse();
    return [...readable.map(({ id }) => id), ...this.#holds.keys()];
  }

  doubt(id: string): void {
    const hold = this.#holds.get(id);
    if (hold) hold.inDoubt = true;
  }

  async send(run: Run, theirs: readonly Command[] | "all", own: readonly Command[] = []): Promise<void> {
    const hold = this.#holds.get(run.id);
    if (!hold) return;
    if (hold.nonce !== run.summary?.nonce) this.#stopAll(hold, "kill");
    hold.nonce = run.summary?.nonce;
    if (theirs === "all" || hold.inDoubt) {
      hold.inDoubt = false;
      const keys = (table: "calls" | "timers") => run.records.entries(table).map(([key]) => key);
      for (const key of [...hold.flights.keys(), ...keys("calls")]) this.#sendCall(run, hold, key);
      for (const key of [...hold.timers.keys(), ...keys("timers")]) this.#sendTimer(run, hold, key);
    } else {
      for (const { type, key } of theirs.concat(own)) {
        if (type === "set-timer" || type === "clear-timer") this.#sendTimer(run, hold, key);
        else this.#sendCall(run, hold, key);
      }
    }
    if ((run.summary?.dueAt ?? Infinity) <= Date.now() + LOOKAHEAD) return;
    this.#holds.delete(run.id);
    this.#stopAll(hold, "kill");
    await hold.release();
  }

  /** Brings what is in flight into line with the run's record of the call, so it does no harm when repeated. */
  #sendCall(run: Run, hold: Hold, key: string): void {
    const call = run.records.get("calls", key);
    const known = hold.flights.get(key);
    if (!call) {
      hold.flights.delete(key);
      known?.stop("kill").catch(this.#host.fault);
      return;
    }
    if (known ? !call.cancel || (known.stoppedBy && call.cancel !== "kill") : this.#draining) return;
    const consumer = this.#host.participants.find(call.participant)?.consumer;
    const acknowledge = (event: RunEvent) => this.#acknowledge(run.id, hold, event, () => hold.flights.delete(key));
    if (!consumer) {
      // A call waits for its participant to be registered here, but has nothing to wait for once it is cancelled.
      if (call.cancel) acknowledge({ type: "reply", key });
      return;
    }
    const flight = known ?? new Flight(run, key, call, consumer);
    hold.flights.set(key, flight);
    if (call.cancel) flight.cancel(call.cancel, this.#host.fault).then(acknowledge);
    else flight.perform().then((reply) => flight.stoppedBy || acknowledge(reply));
  }

  #sendTimer(run: Run, hold: Hold, key: string): void {
    clearTimeout(hold.timers.get(key));
    hold.timers.delete(key);
    const at = run.records.get("timers", key)?.at;
    if (at === undefined) return;
    const fire = () => {
      if (Date.now() < at) this.#sendTimer(run, hold, key);
      else this.#acknowledge(run.id, hold, { type: "timer", key });
    };
    hold.timers.set(key, setTimeout(fire, Math.min(Math.max(at - Date.now(), 0), LONGEST_TIMER)));
  }

  /** An answer that cannot be committed leaves its command in the outbox, to be sent again by the next sweep. */
  #acknowledge(id: string, hold: Hold, event: RunEvent, forget?: () => void): void {
    if (this.#holds.get(id) !== hold) return;
    this.#host.visit(id, event).catch((error) => {
      forget?.();
      hold.inDoubt = true;
      this.#host.fault(error);
    });
  }

  #stopAll({ flights, timers }: Hold, reason: "kill" | "close"): void {
    for (const flight of flights.values()) flight.stop(reason).catch(this.#host.fault);
    for (const timer of timers.values()) clearTimeout(timer);
    flights.clear();
    timers.clear();
  }

  async drain(): Promise<void> {
    this.#draining = true;
    while ([...this.#holds.values()].some(({ flights }) => flights.size > 0)) {
      await new Promise((resolve) => setTimeout(resolve, DRAIN_POLL));
    }
  }

  async close(): Promise<void> {
    const holds = [...this.#holds.values()];
    this.#holds.clear();
    for (const hold of holds) this.#stopAll(hold, "close");
    await Promise.all(holds.map(({ release }) => release()));
  }
}
