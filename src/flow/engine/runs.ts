// The loop that moves every run: load, step, commit, send. A run takes one turn at a time, and the events that come
// meanwhile share the next turn's commit.
import type { Notice, Surroundings } from "../interpreter/machine.ts";
import { type RunEvent, step } from "../interpreter/step.ts";
import { quote, refuse, StaleError } from "../refusal.ts";
import type { RunStatus, RunSummary, Storage } from "../storage/storage.ts";
import type { Carrier } from "./carrier.ts";
import { canAdvance, Run } from "./run.ts";

/** Copies of runs that are kept although nothing is happening to them. */
const IDLE_COPIES = 200;
/** After this many records have been written, a run waits for the event loop, so that it starves nothing. */
const WRITES_BETWEEN_RESTS = 4000;

export interface RunsOptions {
  storage: Storage;
  carrier: Carrier | undefined;
  world: Omit<Surroundings, "now">;
  /** After each turn, with what this engine did in it and the status that it found. */
  onTurn(run: Run, notices: readonly Notice[], before: RunStatus | undefined): void;
  fault(error: unknown): void;
}

interface Conditions {
  /** Not worth a load, if the run turns out to be another engine's. */
  ifFree?: boolean;
  /** The event is dropped unless this holds of the run as it is then. */
  onlyIf?(run: Run): boolean;
}

interface Request extends Conditions {
  event?: RunEvent;
  resolve(run: Run): void;
  reject(error: unknown): void;
}

interface Desk {
  run: Run;
  requests: Request[];
  working?: Promise<void>;
  written: number;
}

export const missingRun = (id: string) => new StaleError("missing", `There is no run ${quote(id)}.`);

export class Runs {
  readonly #options: RunsOptions;
  readonly #desks = new Map<string, Desk>();
  readonly #idle = new Set<string>();
  #closed = false;

  constructor(options: RunsOptions) {
    this.#options = options;
  }

  /** Loads the run, and commits the event if one is given. A run that is not there has no summary. */
  visit(id: string, event?: RunEvent, { ifFree, onlyIf }: Conditions = {}): Promise<Run> {
    return new Promise((resolve, reject) => {
      if (this.#closed) refuse("The engine has been closed.");
      const desk = this.#desks.get(id) ?? { run: new Run(id, this.#options.storage), requests: [], written: 0 };
      this.#desks.set(id, desk);
      desk.requests.push({ event, ifFree, onlyIf, resolve, reject });
      desk.working ??= this.#work(desk);
    });
  }

  /** Whether this engine made the commit, or will load it in the turn that it is taking. */
  knows(summary: RunSummary): boolean {
    const { proposed } = this.#desks.get(summary.id)?.run ?? {};
    return proposed?.nonce === summary.nonce && summary.revision <= proposed.revision;
  }

  async #work(desk: Desk): Promise<void> {
    const { run } = desk;
    const { carrier, fault } = this.#options;
    this.#idle.delete(run.id);
    // Lets the replies that are ready together share a turn.
    await undefined;
    while (desk.requests.length > 0) {
      const requests = desk.requests.splice(0);
      try {
        desk.written += await this.#turn(run, requests);
      } catch (error) {
        carrier?.doubt?.(run.id);
        // Lets go of a run that could not be read at all.
        if (!run.summary) await carrier?.send(run, "all").catch(fault);
        for (const { reject } of requests) reject(error);
        continue;
      }
      const goesOn = !this.#closed && carrier?.holds(run.id) && canAdvance(run.records);
      if (goesOn) desk.requests.push({ event: { type: "continue" }, resolve: () => {}, reject: fault });
      if (goesOn || desk.written > WRITES_BETWEEN_RESTS) {
        desk.written = 0;
        await new Promise((resolve) => setTimeout(resolve));
      }
    }
    desk.working = undefined;
    if (!carrier?.holds(run.id)) this.#idle.add(run.id);
    for (const id of this.#idle) {
      if (this.#idle.size <= IDLE_COPIES) break;
      this.#idle.delete(id);
      this.#desks.delete(id);
    }
  }

  async #turn(run: Run, requests: Request[]): Promise<number> {
    const { carrier, world, onTurn } = this.#options;
    const advances = requests.some(({ event }) => event) && !this.#closed && !!(await carrier?.claim(run));
    if (!advances && requests.every(({ ifFree }) => ifFree)) {
      for (const { resolve } of requests) resolve(run);
      return 0;
    }
    for (;;) {
      const theirs = await run.load();
      const events = requests.flatMap(({ event, onlyIf }) => (event && onlyIf?.(run) !== false ? event : []));
      const before = run.summary?.status;
      const launch = run.summary ? 0 : events.findIndex(({ type }) => type === "launch");
      const now = Date.now();
      const result = step(
        run.state,
        launch < 0 ? [] : events.slice(launch),
        { participant: world.participant, onError: world.onError, now },
        advances && launch >= 0,
      );
      const changes = result.writes.length > 0;
      if (changes && !(await run.commit(result, now))) {
        carrier?.doubt?.(run.id);
        continue;
      }
      await carrier?.send(run, theirs, changes ? result.commands : undefined);
      onTurn(run, result.notices, before);
      for (const { event, resolve, reject } of requests) {
        if (event && result.refusals.has(event)) reject(result.refusals.get(event));
        else resolve(run);
      }
      return result.writes.length;
    }
  }

  /** Takes no more requests, and finishes those that it has. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(Array.from(this.#desks.values(), ({ working }) => working));
  }
}
