import { html } from "hono/html";
import type { ListQuery } from "../engine/engine.ts";
import type { RunError, Task, Timer } from "../engine/views.ts";
import { type RunSummary, STATUSES } from "../storage/storage.ts";
import { badge, errorCard, type Html, page, runLink, smallestPicture, table, taskPath, time } from "./layout.ts";
import type { Site } from "./site.ts";

const count = (number: number, noun: string) => (number > 0 ? `${number} ${noun}${number > 1 ? "s" : ""}` : "");
const more = ({ length }: unknown[], limit: number) =>
  length === limit && html`<p><a class="button" href="?limit=${2 * limit}">Show more</a></p>`;

export function runsPage(
  site: Site,
  { status }: ListQuery,
  { runs, next }: { runs: RunSummary[]; next?: string },
): Html {
  const filters = [undefined, ...STATUSES].map(
    (each) => html`<a href="?status=${each}" aria-current="${String(each === status)}">${each ?? "all"}</a>`,
  );
  const rows = runs.map((run) => [
    runLink(site, run.id),
    html`<div class="name">${run.name}</div>`,
    badge(run.status),
    [count(run.errors, "error"), count(run.tasks, "task"), count(run.timers, "timer")].filter(Boolean).join(", "),
    time(run.launchedAt),
  ]);
  return page(
    site,
    { title: "Runs", section: "Runs" },
    html`<div class="row"><h1>Runs</h1><nav class="filters">${filters}</nav></div>
      ${table(["Run", "Definition", "Status", "Open", "Launched"], rows, "No runs here yet.")}
      ${next && html`<p><a class="button" href="?${new URLSearchParams({ status: status ?? "", after: next }).toString()}">Older runs</a></p>`}`,
  );
}

export function tasksPage(site: Site, tasks: Task[], limit: number): Html {
  const cards = tasks.map(
    (task) => html`<article class="card">
      ${smallestPicture(site, task.fields)}
      <div class="row">
        <div><b>${task.participant}</b><br><small>${time(task.at)}</small></div>
        <a class="button primary" href="${taskPath(site, task.id)}">Answer</a>
      </div>
      <small>${runLink(site, task.run)}</small>
    </article>`,
  );
  const body =
    cards.length > 0
      ? html`<div class="cards">${cards}</div>`
      : html`<p class="card empty">Nothing is waiting for a person.</p>`;
  return page(site, { title: "Tasks", section: "Tasks" }, html`<h1>Tasks</h1>${body}${more(tasks, limit)}`);
}

export function errorsPage(site: Site, errors: RunError[], limit: number): Html {
  const body =
    errors.length > 0 ? errors.map((error) => errorCard(site, error)) : html`<p class="card empty">No errors.</p>`;
  return page(site, { title: "Errors", section: "Errors" }, html`<h1>Errors</h1>${body}${more(errors, limit)}`);
}

export function timersPage(site: Site, timers: Timer[], limit: number): Html {
  const rows = timers.map(({ run, place, purpose, at }) => [runLink(site, run), place, purpose, time(at)]);
  return page(
    site,
    { title: "Timers", section: "Timers" },
    html`<h1>Timers</h1>${table(["Run", "Node", "For", "Fires"], rows, "No timers are set.")}${more(timers, limit)}`,
  );
}
