import { type Context, Hono } from "hono";
import { fields, optional, text } from "../../errors/rules.ts";
import { checkDefinition } from "../definition.ts";
import { type JsonObject, toJsonObject } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import {
  type Env,
  findRun,
  findTask,
  limitOf,
  namedDefinition,
  OPERATIONS,
  pageOfRuns,
  parseObject,
  runQuery,
  type Site,
} from "./site.ts";

/** What a browser may show. Anything else, which could hold a script, is only downloaded. */
const SHOWN_TYPE = /^image\/(jpeg|png|gif|webp|avif|jxl)$/;

const bodyOf = async (c: Context) => parseObject(await c.req.text(), "The body");
const inboxQuery = (c: Context) => ({ run: c.req.query("run"), limit: limitOf(c) });
const reapplyBody = fields<{ node: string; tree: Tree }>({ node: text, tree: checkDefinition });

export function api(site: Site): Hono<Env> {
  const { engine } = site;
  const app = new Hono<Env>();
  const done = (c: Context, work: Promise<void>) => work.then(() => c.body(null, 204));
  // Text is the name of a definition, and never an address.
  const launchBody = fields<{ definition: Tree; fields?: JsonObject; id?: string }>({
    definition: (value) => (typeof value === "string" ? namedDefinition(site, value) : checkDefinition(value)),
    fields: optional(toJsonObject),
    id: optional(text),
  });

  app.get("/runs", async (c) => c.json(await pageOfRuns(site, runQuery(c))));
  app.post("/runs", async (c) => {
    const { definition, fields, id } = launchBody(await bodyOf(c), "body");
    return c.json({ id: await engine.launch(definition, fields, { id }) }, 201);
  });
  app.get("/runs/:id", async (c) => c.json<object>(await findRun(site, c.req.param("id"))));
  app.delete("/runs/:id", (c) => done(c, engine.remove(c.req.param("id"))));
  for (const name of OPERATIONS) app.post(`/runs/:id/${name}`, (c) => done(c, engine[name](c.req.param("id"))));
  app.post("/runs/:id/reapply", async (c) => {
    const { node, tree } = reapplyBody(await bodyOf(c), "body");
    return done(c, engine.reapply(c.req.param("id"), node, tree));
  });

  app.get("/errors", async (c) => c.json({ errors: await engine.errors.list(inboxQuery(c)) }));
  app.post("/errors/:id/replay", async (c) => done(c, engine.replay(c.req.param("id"), await bodyOf(c))));
  app.get("/timers", async (c) => c.json({ timers: await engine.timers.list(inboxQuery(c)) }));

  app.get("/tasks", async (c) =>
    c.json({ tasks: await engine.tasks.list({ ...inboxQuery(c), participant: c.req.query("participant") }) }),
  );
  app.get("/tasks/:id", async (c) => c.json(await findTask(site, c.req.param("id"))));
  app.post("/tasks/:id/reply", async (c) =>
    done(c, engine.tasks.reply(c.req.param("id"), await bodyOf(c), { by: c.get("by") })),
  );

  app.post("/blobs", async (c) =>
    c.json<object>(await engine.blobs.put(await c.req.blob(), { name: c.req.query("name") }), 201),
  );
  app.get("/blobs/:id", async (c) => {
    const type = c.req.query("type") ?? "";
    const blob = await engine.blobs.get({ __blob__: c.req.param("id"), type, size: 0 });
    const headers: Record<string, string> = SHOWN_TYPE.test(type)
      ? { "content-type": type }
      : { "content-type": "application/octet-stream", "content-disposition": "attachment" };
    return c.body(blob.stream(), 200, headers);
  });
  return app;
}
