import { html } from "hono/html";
import type { Task } from "../engine/views.ts";
import { type Json, type JsonObject, toText } from "../json.ts";
import { parseQuestions, type Question } from "../language/questions.ts";
import { type Html, page, pictures, runLink, taskPath, time, valueList } from "./layout.ts";
import { parseObject, type Site } from "./site.ts";

const choicesOf = ({ type, choices }: Question) => (type === "boolean" ? [true, false] : choices);

/** Inputs are named, and choices valued, by position, so that no name or value has to survive a form's encoding. */
function input(question: Question, index: number): Html {
  const { name, type, optional } = question;
  const label = html`${name}${optional && html` <small>optional</small>`}`;
  const required = !optional && "required";
  if (type === "string") return html`<label>${label}<textarea name="${index}" rows="3" ${required}></textarea></label>`;
  if (type === "number")
    return html`<label>${label}<input name="${index}" type="number" step="any" ${required}></label>`;
  const options = choicesOf(question).map(
    (choice, i) => html`<label class="choice"><input type="radio" name="${index}" value="${i}" ${required}>
      ${typeof choice === "boolean" ? (choice ? "Yes" : "No") : toText(choice)}</label>`,
  );
  return html`<fieldset><legend>${label}</legend>${options}</fieldset>`;
}

export function readAnswers({ params }: Task, textOf: (name: string) => string): JsonObject {
  const questions = parseQuestions(params.ask);
  if (!questions) return parseObject(textOf("fields"), "Fields");
  const answers = questions.flatMap((question, index): [string, Json][] => {
    const { name, type } = question;
    const text = textOf(String(index));
    if (text === "") return [];
    return [[name, type === "string" ? text : type === "number" ? Number(text) : choicesOf(question)[Number(text)]]];
  });
  return Object.fromEntries(answers);
}

export function taskPage(site: Site, task: Task): Html {
  const { ask, ...params } = task.params;
  const inputs =
    parseQuestions(ask)?.map(input) ??
    html`<label>Fields to merge in, as JSON <textarea name="fields" rows="4" placeholder="{}"></textarea></label>`;
  return page(
    site,
    { title: `Task for ${task.participant}`, section: "Tasks" },
    html`<div><h1>Task for ${task.participant}</h1><small>${runLink(site, task.run)} · asked ${time(task.at)}</small></div>
      <div class="columns">
        <section class="card showcase">${pictures(site, task.fields)}<h2>Fields</h2>${valueList(site, task.fields)}</section>
        <form class="card stack" method="post" action="${taskPath(site, task.id)}/reply">
          <h2>Your answer</h2>
          ${Object.keys(params).length > 0 && valueList(site, params)}
          ${inputs}
          <button class="primary">Send</button>
        </form>
      </div>`,
  );
}
