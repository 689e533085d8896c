// What the pages and the JSON routes share.
import type { Context } from "hono";
import type { Engine, ListQuery } from "../engine/engine.ts";
import { missingRun } from "../engine/runs.ts";
import { toJsonObject } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import { quote, refuse, StaleError } from "../refusal.ts";

export interface Site {
  engine: Engine;
  /** The path that every link begins with. */
  base: string;
  definitions: Map<string, Tree>;
}

export type Env = { Variables: { by?: string } };

export const PAGE_SIZE = 100;
export const OPERATIONS = ["pause", "resume", "cancel", "kill"] as const;

export function namedDefinition({ definitions }: Site, name: string): Tree {
  return (
    definitions.get(name) ??
    refuse(`No definition is named ${quote(name)}. There are ${quote([...definitions.keys()])}.`)
  );
}

export async function findRun({ engine }: Site, id: string) {
  return (await engine.get(id)) ?? Promise.reject(missingRun(id));
}

export async function findTask({ engine }: Site, id: string) {
  const gone = "This task is not open. It has been answered or cancelled, or has timed out.";
  return (await engine.tasks.get(id)) ?? Promise.reject(new StaleError("missing", gone));
}

export function parseObject(text: string, name: string) {
  try {
    return toJsonObject(JSON.parse(text.trim() || "{}"), name);
  } catch (error) {
    if (error instanceof SyntaxError) refuse(`${name} is not valid JSON: ${error.message}`);
    throw error;
  }
}

export const limitOf = (c: Context) => Number(c.req.query("limit") ?? PAGE_SIZE);

/** `?status=error&after=CURSOR&limit=20` */
export function runQuery(c: Context): ListQuery {
  const { status, after } = c.req.query();
  const [launchedAt, ...id] = after?.split(":") ?? [];
  return {
    status: (status || undefined) as ListQuery["status"],
    after: after ? { launchedAt: Number(launchedAt), id: id.join(":") } : undefined,
    limit: limitOf(c),
  };
}

export async function pageOfRuns({ engine }: Site, query: ListQuery) {
  const runs = await engine.list(query);
  const last = runs.length === query.limit ? runs.at(-1) : undefined;
  return { runs, next: last && `${last.launchedAt}:${last.id}` };
}
