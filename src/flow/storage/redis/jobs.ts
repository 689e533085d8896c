// The jobs that a run's commands become. A job only points into its run, so one that comes late or twice does no harm.
import type { JobsOptions } from "bullmq";
import { canAdvance, type Run } from "../../engine/run.ts";
import type { Command } from "../../interpreter/step.ts";
import type { RunSummary } from "../storage.ts";
import { queueOf, type Registry } from "./registry.ts";

export const STEPS = "steps";
export const TIMERS = "timers";

/**
 * A branch that has reached its participant does call it, even if a sibling cancels it a moment later. But a cancelled
 * call that no worker has taken in this time is withdrawn, and never made.
 */
export const PICK_UP = 2000;

export interface Pointer {
  run: string;
  nonce: string;
  /** The call or timer; for a step, the revision. */
  key: string;
}

export interface Order {
  queue: string;
  name: "call" | "withdraw" | "timer" | "step";
  data: Pointer;
  opts: JobsOptions;
}

export const jobIdOf = ({ nonce, key }: Pointer, kind: string) => `${nonce}-${key}-${kind}`;

export const callAt = ({ nonce, key }: Pointer, run: Run) =>
  run.summary?.nonce === nonce ? run.records.get("calls", key) : undefined;

export const queueFor = (participant: string, registry: Registry) =>
  queueOf(registry.find(participant)?.name ?? participant);

export function allCommands({ records }: Run): Command[] {
  return [
    ...records.entries("calls").map(([key]): Command => ({ type: "call", key })),
    ...records.entries("timers").map(([key]): Command => ({ type: "set-timer", key })),
  ];
}

export function ordersFor(run: Run, commands: readonly Command[], registry: Registry): Order[] {
  const { nonce, revision } = run.summary as RunSummary;
  const timestamp = Date.now();
  const orders: Order[] = [];
  function order(queue: string, name: Order["name"], key: string, at = 0, kind: string = name): void {
    const data = { run: run.id, nonce, key };
    const opts = { jobId: jobIdOf(data, kind), timestamp, delay: Math.max(at - timestamp, 0) };
    orders.push({ queue, name, data, opts });
  }
  for (const { type, key } of commands) {
    const call = type === "call" || type === "cancel" ? run.records.get("calls", key) : undefined;
    const timer = type === "set-timer" && run.records.get("timers", key);
    if (timer) order(TIMERS, "timer", key, timer.at);
    if (call && type === "call") order(queueFor(call.participant, registry), "call", key);
    if (call?.cancel) order(TIMERS, "withdraw", key, call.cancel === "kill" ? 0 : call.at + PICK_UP, call.cancel);
  }
  if (canAdvance(run.records)) order(STEPS, "step", String(revision));
  return orders;
}
