// What waits across all runs: tasks, errors and timers.
import { bound, options, text } from "../../errors/rules.ts";
import { toJsonObject } from "../json.ts";
import type { RunQuery, Storage } from "../storage/storage.ts";
import type { Fields } from "./participants.ts";
import type { Run } from "./run.ts";
import { missingRun, type Runs } from "./runs.ts";
import { splitItemId, type Task, viewTask } from "./views.ts";

export interface InboxQuery {
  run?: string;
  limit?: number;
}

export interface TaskQuery extends InboxQuery {
  participant?: string;
}

const inboxRules = { run: text, limit: bound(1) };
export const inboxQuery = options<InboxQuery>(inboxRules);
const taskQuery = options<TaskQuery>({ ...inboxRules, participant: text });
const replyOptions = options<{ by?: string }>({ by: text });

/** From the newest run to the oldest. */
export async function gather<T>(
  { runs, storage }: { runs: Runs; storage: Storage },
  has: RunQuery["has"],
  { run, limit = Infinity }: InboxQuery,
  itemsOf: (run: Run) => T[],
): Promise<T[]> {
  const items: T[] = [];
  for (const { id } of run === undefined ? await storage.list({ has }) : [{ id: run }]) {
    if (items.length >= limit) break;
    for (const item of itemsOf(await runs.visit(id))) items.push(item);
  }
  return items.slice(0, limit);
}

export function createTasks(source: { runs: Runs; storage: Storage }) {
  return {
    async list(query?: TaskQuery): Promise<Task[]> {
      const { participant, ...rest } = taskQuery(query, "list");
      return gather(source, "tasks", rest, (run) =>
        run.records
          .entries("tasks")
          .filter(([, task]) => participant === undefined || task.participant === participant)
          .slice(0, rest.limit)
          .map((entry) => viewTask(run, entry)),
      );
    },

    async get(id: string): Promise<Task | undefined> {
      const { run: runId, key } = splitItemId(id, "a task");
      const run = await source.runs.visit(runId);
      const task = run.records.get("tasks", key);
      return task && viewTask(run, [key, task]);
    },

    /** Merges the answers into the task's fields, and lets its branch go on. */
    async reply(id: string, answers: Fields = {}, given?: { by?: string }): Promise<void> {
      const { run, key } = splitItemId(id, "a task");
      const event = {
        type: "answer",
        key,
        answers: toJsonObject(answers, "answers"),
        ...replyOptions(given, "reply"),
      } as const;
      if (!(await source.runs.visit(run, event)).summary) throw missingRun(run);
    },
  };
}
