import { html } from "hono/html";
import type { LiveNode, RunView } from "../engine/views.ts";
import { toText } from "../json.ts";
import type { Tree } from "../language/tree.ts";
import {
  badge,
  errorCard,
  type Html,
  MOST_ROWS,
  page,
  pictures,
  runPath,
  shortened,
  taskPath,
  time,
  valueList,
} from "./layout.ts";
import type { Site } from "./site.ts";

const MOST_NODES = 2000;
/** Where several live nodes are at one place, it is drawn in the first of these states that one of them has. */
const URGENCY: LiveNode["state"][] = ["failed", "stopping", "waiting", "live"];

function drawTrees({ trees, nodes, marks }: RunView): Html[] {
  const live = new Map<string, LiveNode["state"][]>();
  for (const { place, state } of nodes) (live.get(place) ?? live.set(place, []).get(place))?.push(state);
  let room = MOST_NODES;

  function draw([name, attributes, children]: Tree, place: string): Html {
    const states = live.get(place) ?? [];
    const state = URGENCY.find((each) => states.includes(each)) ?? marks[place];
    const details = Object.entries(attributes).map(
      ([key, value]) =>
        html`<span>${shortened(key, 60)}${value !== null && html` <code>${shortened(toText(value), 60)}</code>`}</span>`,
    );
    const drawn = children.slice(0, Math.max(room, 0));
    room -= drawn.length;
    return html`<li>
      <div class="node ${state}">
        <span class="place">${place}</span><b>${name}</b>${details}<span class="state">${states.length > 1 && `${states.length} × `}${state}</span>
      </div>
      ${
        children.length > 0 &&
        html`<ul class="${name === "concurrence" ? "beside" : ""}">
        ${drawn.map((child, i) => draw(child, `${place}.${i}`))}
        ${drawn.length < children.length && html`<li><small>and ${children.length - drawn.length} more</small></li>`}
      </ul>`
      }
    </li>`;
  }

  return Object.entries(trees).map(
    ([root, tree]) =>
      html`<h2>${root === "0" ? "Definition" : "Reapplied"}</h2><ul class="tree">${draw(tree, root)}</ul>`,
  );
}

export function runPage(site: Site, run: RunView): Html {
  const { id, name, status, errors, tasks, timers, answers } = run;
  const operations = run.nodes.length === 0 ? [] : [status === "paused" ? "Resume" : "Pause", "Cancel", "Kill"];
  const buttons = operations.map(
    (label) =>
      html`<button class="${label.toLowerCase()}" formaction="${runPath(site, id)}/${label.toLowerCase()}">${label}</button>`,
  );
  const taskCards = tasks.slice(0, MOST_ROWS).map(
    (task) => html`<div class="card row asks">
      <div><b>Waiting for ${task.participant}</b><br><small>${time(task.at)}</small></div>
      <a class="button primary" href="${taskPath(site, task.id)}">Answer</a>
    </div>`,
  );
  const timerLines = timers
    .slice(0, MOST_ROWS)
    .map(({ purpose, place, at }) => html`<p>${purpose} at node ${place}, ${time(at)}</p>`);
  const answerLines = answers
    .slice(-MOST_ROWS)
    .map(
      ({ by, participant, at, answers }) =>
        html`<p><b>${by ?? "Someone"}</b> for ${participant}, ${time(at)}</p>${valueList(site, answers)}`,
    );
  const panel = (title: string, content: unknown) => html`<section class="card"><h2>${title}</h2>${content}</section>`;
  const shown = pictures(site, run.fields);
  // A refresh would wipe what is being typed into an error's form.
  const refreshes = status === "running" && errors.length === 0;
  return page(
    site,
    { title: name || id, section: "Runs", refreshes },
    html`<div class="row">
        <div><h1>${name || "Run"} ${badge(status)}</h1><small><span class="id">${id}</span> · launched ${time(run.launchedAt)}</small></div>
        <form method="post" class="buttons">${buttons}</form>
      </div>
      ${errors.slice(0, MOST_ROWS).map((error) => errorCard(site, error))}
      ${taskCards}
      <div class="columns">
        <div>
          <section class="card scrolls">${drawTrees(run)}</section>
          ${shown && panel("Pictures", shown)}
        </div>
        <div>
          ${panel("Fields", valueList(site, run.fields))}
          ${timerLines.length > 0 && panel("Timers", timerLines)}
          ${answerLines.length > 0 && panel("Answers", answerLines)}
        </div>
      </div>`,
  );
}
