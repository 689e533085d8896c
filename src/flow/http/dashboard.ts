// The pages' routes. They are plain links and forms, and run no script.
import { type Context, Hono } from "hono";
import { parseDefinition } from "../definition.ts";
import { splitItemId } from "../engine/views.ts";
import { refuse } from "../refusal.ts";
import icon from "./icon.svg?raw";
import { launchPage } from "./launch-page.ts";
import { runPath } from "./layout.ts";
import { errorsPage, runsPage, tasksPage, timersPage } from "./list-pages.ts";
import { runPage } from "./run-page.ts";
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
import style from "./style.css?inline";
import { readAnswers, taskPage } from "./task-page.ts";

async function formOf(c: Context) {
  const form = await c.req.formData().catch(() => refuse("The request must be a form."));
  const text = (name: string) => {
    const value = form.get(name);
    return typeof value === "string" ? value.replaceAll("\r\n", "\n") : "";
  };
  return {
    text,
    file: (name: string) =>
      form.getAll(name).find((value) => value instanceof File && value.size > 0) as File | undefined,
  };
}

export function dashboard(site: Site): Hono<Env> {
  const { engine } = site;
  const app = new Hono<Env>();
  const showRun = (c: Context, id: string) => c.redirect(runPath(site, id), 303);

  app.get("/style.css", (c) => c.body(style, 200, { "content-type": "text/css" }));
  app.get("/icon.svg", (c) => c.body(icon, 200, { "content-type": "image/svg+xml" }));

  app.get("/", async (c) => c.html(runsPage(site, runQuery(c), await pageOfRuns(site, runQuery(c)))));
  app.get("/tasks", async (c) => {
    const limit = limitOf(c);
    return c.html(tasksPage(site, await engine.tasks.list({ limit, participant: c.req.query("participant") }), limit));
  });
  app.get("/errors", async (c) =>
    c.html(errorsPage(site, await engine.errors.list({ limit: limitOf(c) }), limitOf(c))),
  );
  app.get("/timers", async (c) =>
    c.html(timersPage(site, await engine.timers.list({ limit: limitOf(c) }), limitOf(c))),
  );

  app.get("/launch", (c) => c.html(launchPage(site)));
  app.post("/launch", async (c) => {
    const { text, file } = await formOf(c);
    const tree = text("definition").trim()
      ? await parseDefinition(text("definition"))
      : namedDefinition(site, text("name"));
    const fields = parseObject(text("fields"), "Fields");
    const image = file("image");
    return showRun(c, await engine.launch(tree, { ...fields, ...(image && { image: await engine.blobs.put(image) }) }));
  });

  app.get("/runs/:id", async (c) => c.html(runPage(site, await findRun(site, c.req.param("id")))));
  for (const name of OPERATIONS) {
    app.post(`/runs/:id/${name}`, (c) => engine[name](c.req.param("id")).then(() => showRun(c, c.req.param("id"))));
  }
  app.post("/errors/:id/replay", async (c) => {
    await engine.replay(c.req.param("id"), parseObject((await formOf(c)).text("fields"), "Fields"));
    return showRun(c, splitItemId(c.req.param("id"), "an error").run);
  });

  app.get("/tasks/:id", async (c) => c.html(taskPage(site, await findTask(site, c.req.param("id")))));
  app.post("/tasks/:id/reply", async (c) => {
    const task = await findTask(site, c.req.param("id"));
    await engine.tasks.reply(task.id, readAnswers(task, (await formOf(c)).text), { by: c.get("by") });
    return showRun(c, task.run);
  });
  return app;
}
