import { PixmillError } from "../../errors/pixmill-error.ts";
import { FORMAT, type Write } from "../interpreter/records.ts";
import { allWrites, applyWrites, Draft, type State } from "../interpreter/state.ts";
import { type Command, commandsIn, type Step } from "../interpreter/step.ts";
import { type Json, sizeOf, toText } from "../json.ts";
import { quote } from "../refusal.ts";
import type { Change, RunStatus, RunSummary, Storage } from "../storage/storage.ts";

/** With more timers than this a run stays due, since finding the earliest at each step would cost too much. */
const TIMERS_SCANNED = 100;
/** A log is written afresh once it is this much longer than twice the run, so that the cost is spread evenly. */
const SPARE_LOG_SIZE = 2 ** 20;
const RECORD_SIZE = 60;
const SMALL_RECORDS = new Set(["run", "frames", "marks", "timers", "agenda"]);

export const canAdvance = (run: Draft) => run.size("agenda") > 0 && !run.header.paused;

function statusOf(run: Draft): RunStatus {
  if (run.header.paused) return "paused";
  if (run.size("calls") + run.size("agenda") > 0) return "running";
  if (run.size("errors") > 0) return "error";
  if (run.size("tasks") > 0) return "waiting";
  return run.size("timers") > 0 ? "running" : (run.header.outcome ?? "running");
}

function dueTime(run: Draft): number | null {
  if (run.size("calls") > 0 || canAdvance(run)) return 0;
  if (run.header.paused || run.size("timers") === 0) return null;
  return run.size("timers") > TIMERS_SCANNED ? 0 : Math.min(...run.entries("timers").map(([, { at }]) => at));
}

function nameOf(run: Draft): string {
  const attributes = run.get("trees", "0")?.[1] ?? {};
  const bare = Object.keys(attributes).find((key) => attributes[key] === null);
  return toText(attributes.name ?? bare).slice(0, 200);
}

function sizeOfWrites(writes: readonly Write[]): number {
  let size = writes.length * RECORD_SIZE;
  for (const [table, , record] of writes) {
    if (record && !SMALL_RECORDS.has(table)) size += sizeOf(record as Json);
  }
  return size;
}

export function checkFormat({ id, format }: RunSummary): void {
  if (format === FORMAT) return;
  const formats = `format ${format}, and this version reads format ${FORMAT}`;
  throw new PixmillError("unsupported", `The run ${quote(id)} is stored in ${formats}. Upgrade pixmill.`);
}

/** One engine's copy of a stored run. */
export class Run {
  readonly id: string;
  readonly state: State = new Map();
  /** For reading the state. */
  readonly records = new Draft(this.state);
  summary: RunSummary | undefined;
  /** The summary that this engine last tried to commit. */
  proposed: RunSummary | undefined;
  readonly #storage: Storage;
  #room = 0;

  constructor(id: string, storage: Storage) {
    this.id = id;
    this.#storage = storage;
  }

  /** Catches up with the storage. Gives the commands that others have committed, or "all" if it started afresh. */
  async load(): Promise<Command[] | "all"> {
    const known = this.summary;
    const stored = await this.#storage.changes(this.id, known?.revision ?? 0, known);
    if (!stored || (known && known.nonce !== stored.summary.nonce)) {
      this.state.clear();
      this.summary = undefined;
      if (stored) await this.load();
      return "all";
    }
    checkFormat(stored.summary);
    this.summary = stored.summary;
    for (const change of stored.changes) this.#apply(change);
    return stored.changes.some(({ whole }) => whole)
      ? "all"
      : stored.changes.flatMap(({ writes }) => commandsIn(writes));
  }

  /** Fails, and changes nothing, if the run has moved on since it was loaded. */
  async commit({ next, writes }: Step, now: number): Promise<boolean> {
    const known = this.summary;
    const summary: RunSummary = {
      format: FORMAT,
      id: this.id,
      nonce: known?.nonce ?? crypto.randomUUID(),
      revision: (known?.revision ?? 0) + 1,
      name: known?.name ?? nameOf(next),
      status: statusOf(next),
      launchedAt: known?.launchedAt ?? now,
      updatedAt: now,
      dueAt: dueTime(next),
      tasks: next.size("tasks"),
      errors: next.size("errors"),
      timers: next.size("timers"),
    };
    const whole = !known || this.#room < 0;
    const change = { whole, writes: whole ? [...allWrites(this.state), ...writes] : writes };
    this.proposed = summary;
    if (!(await this.#storage.commit(summary, change, known))) return false;
    this.summary = summary;
    this.#apply(change);
    return true;
  }

  #apply({ whole, writes }: Change): void {
    if (whole) this.state.clear();
    applyWrites(this.state, writes);
    const size = sizeOfWrites(writes);
    this.#room = whole ? 2 * size + SPARE_LOG_SIZE : this.#room - size;
  }
}
