// A run as users see it.
import { MAIN, type Tables } from "../interpreter/records.ts";
import { layerValues, Scope } from "../interpreter/scope.ts";
import type { Failure } from "../language/on-error.ts";
import type { Tree } from "../language/tree.ts";
import { quote, StaleError } from "../refusal.ts";
import type { RunSummary } from "../storage/storage.ts";
import type { Fields } from "./participants.ts";
import type { Run } from "./run.ts";

interface OnNode {
  id: string;
  run: string;
  /** The id of the live node, and its place in the tree. */
  node: string;
  place: string;
  /** When it arose; for a timer, when it will fire. */
  at: number;
}

export type RunError = OnNode & Failure;
export type Timer = OnNode & { purpose: "wait" | "retry" | "timeout" };
export type OpenTask = OnNode & { participant: string; params: Fields };
export type Task = OpenTask & { fields: Fields };

export interface LiveNode {
  id: string;
  parent?: string;
  /** Such as `0.2.1`: the second child of the third child of the root. */
  place: string;
  state: "live" | "waiting" | "failed" | "stopping";
}

export interface RunView extends Pick<RunSummary, "id" | "name" | "status" | "launchedAt" | "updatedAt"> {
  /** Those of the main line of the flow. */
  fields: Fields;
  errors: RunError[];
  tasks: OpenTask[];
  timers: Timer[];
  answers: (Tables["answers"] & { id: string })[];
  /** The definition under `0`, and any given to `reapply`. */
  trees: Record<string, Tree>;
  nodes: LiveNode[];
  marks: Record<string, Tables["marks"]>;
}

/** Errors and tasks have ids that lead to their run. */
export const itemId = (run: string, key: string) => `${run}:${key}`;

export function splitItemId(id: unknown, kind: string): { run: string; key: string } {
  const [, run, key] = /^(.+):(\d+)$/s.exec(String(id)) ?? [];
  if (!run) throw new StaleError("missing", `${quote(id)} is not the id of ${kind}.`);
  return { run, key };
}

function onNode<T extends { frame: string }>(run: Run, [key, { frame, ...rest }]: [string, T]) {
  return { id: itemId(run.id, key), run: run.id, node: frame, place: run.records.frame(frame).place, ...rest };
}

export function viewErrors(run: Run): RunError[] {
  return run.records.entries("errors").map((entry) => onNode(run, entry));
}

export function viewTimers(run: Run): Timer[] {
  return run.records.entries("timers").map(([key, timer]) => {
    const { deadline, ending } = run.records.frame(timer.frame);
    return { ...onNode(run, [key, timer]), purpose: deadline === key ? "timeout" : ending ? "retry" : "wait" };
  });
}

export function viewTask(run: Run, entry: [string, Tables["tasks"]]): Task {
  return { ...onNode(run, entry), fields: new Scope(run.records, run.records.frame(entry[1].frame)).all("fields") };
}

export function viewRun(run: Run): RunView {
  const { records } = run;
  const { id, name, status, launchedAt, updatedAt } = run.summary as RunSummary;
  return {
    id,
    name,
    status,
    launchedAt,
    updatedAt,
    fields: layerValues(records.entries(`fields/${MAIN}`)),
    errors: viewErrors(run),
    tasks: records.entries("tasks").map((entry) => onNode(run, entry)),
    timers: viewTimers(run),
    answers: records.entries("answers").map(([key, answer]) => ({ id: itemId(id, key), ...answer })),
    trees: Object.fromEntries(records.entries("trees")),
    nodes: records.entries("frames").map(([id, { parent, place, error, task, sleep, ending }]) => ({
      id,
      parent,
      place,
      state: error ? "failed" : task || sleep ? "waiting" : ending && ending.kind !== "replaced" ? "stopping" : "live",
    })),
    marks: Object.fromEntries(records.entries("marks")),
  };
}
