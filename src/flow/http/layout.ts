// The frame of every page, and the pieces that pages share. `html` escapes each value that is put into it.
import { html } from "hono/html";
import { type BlobReference, isBlobReference } from "../blob-reference.ts";
import type { RunError } from "../engine/views.ts";
import { type Json, type JsonObject, toText } from "../json.ts";
import type { Site } from "./site.ts";

export type Html = ReturnType<typeof html>;

const SECTIONS = { Runs: "/", Tasks: "/tasks", Errors: "/errors", Timers: "/timers" };
/** How much of a long list or value a page shows. The JSON routes give all of it. */
export const MOST_ROWS = 200;
const MOST_PICTURES = 12;

export const shortened = (text: string, most: number) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const runPath = ({ base }: Site, id: string) => `${base}/runs/${encodeURIComponent(id)}`;
export const taskPath = ({ base }: Site, id: string) => `${base}/tasks/${encodeURIComponent(id)}`;
/** Ids that are paths differ at the end, so that is kept. */
export const runLink = (site: Site, id: string) =>
  html`<a class="id" href="${runPath(site, id)}">${id.length > 48 ? `${id.slice(0, 16)}…${id.slice(-31)}` : id}</a>`;
export const badge = (state: string) => html`<span class="badge ${state}">${state}</span>`;

interface PageDetails {
  title: string;
  section?: keyof typeof SECTIONS;
  refreshes?: boolean;
}

export function page({ base }: Site, { title, section, refreshes }: PageDetails, body: Html): Html {
  const links = Object.entries(SECTIONS).map(
    ([name, path]) => html`<a href="${base}${path}" aria-current="${name === section ? "page" : "false"}">${name}</a>`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        ${refreshes && html`<meta http-equiv="refresh" content="2">`}
        <title>${title} · pixmill flow</title>
        <link rel="icon" href="${base}/icon.svg">
        <link rel="stylesheet" href="${base}/style.css">
      </head>
      <body>
        <header>
          <a class="brand" href="${base}/"><img src="${base}/icon.svg" alt="">pixmill flow</a>
          <nav>${links}</nav>
          <a class="button primary" href="${base}/launch">Launch</a>
        </header>
        <main>${body}</main>
      </body>
    </html>`;
}

export function problemPage(site: Site, status: number, message: string): Html {
  const title = status === 403 ? "Not allowed" : status === 404 ? "Not found" : "That did not work";
  return page(site, { title }, html`<h1>${title}</h1><p class="card problem" role="alert">${message}</p>`);
}

const relative = new Intl.RelativeTimeFormat("en");
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

export function time(at: number): Html {
  const distance = at - Date.now();
  const [unit, length] = UNITS.find(([, length]) => Math.abs(distance) >= length) ?? [];
  const exact = new Date(at).toJSON();
  return html`<time datetime="${exact}" title="${exact}">${unit && length ? relative.format(Math.round(distance / length), unit) : "just now"}</time>`;
}

export function table(headings: string[], rows: unknown[][], whenEmpty: string): Html {
  if (rows.length === 0) return html`<p class="card empty">${whenEmpty}</p>`;
  return html`<div class="card scrolls"><table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

const blobPath = ({ base }: Site, { __blob__, type }: BlobReference) =>
  `${base}/api/blobs/${encodeURIComponent(__blob__.toWellFormed())}?${new URLSearchParams({ type })}`;

function describeBlob({ width, height, type, size }: BlobReference): string {
  const bytes = size < 1000 ? `${size} B` : `${Math.round(size / 1000).toLocaleString("en")} kB`;
  return [width && `${width} × ${height}`, type, bytes].filter(Boolean).join(" · ");
}

export function valueList(site: Site, values: JsonObject): Html {
  const show = (value: Json) => {
    if (isBlobReference(value))
      return html`<a href="${blobPath(site, value)}">${value.name ?? "file"}</a> <small>${describeBlob(value)}</small>`;
    return typeof value === "string"
      ? shortened(value, 2000)
      : html`<code>${shortened(JSON.stringify(value, null, 1), 2000)}</code>`;
  };
  const entries = Object.entries(values);
  if (entries.length === 0) return html`<p class="empty">None</p>`;
  return html`<dl>${entries.slice(0, MOST_ROWS).map(([name, value]) => html`<dt>${name}</dt><dd>${show(value)}</dd>`)}</dl>
    ${entries.length > MOST_ROWS && html`<small>and ${entries.length - MOST_ROWS} more</small>`}`;
}

function* picturesIn(value: Json, name: string): Generator<[string, BlobReference]> {
  if (typeof value !== "object" || value === null) return;
  if (isBlobReference(value) && !value.variants) {
    // Bytes that were stored with no type are most likely a picture.
    if (/^(image\/|$)/.test(toText(value.type))) yield [name, value];
  } else for (const [key, inner] of Object.entries(value)) yield* picturesIn(inner, name ? `${name}.${key}` : key);
}

function gallery(site: Site, found: [string, BlobReference][]) {
  const figures = found.map(
    ([name, reference]) => html`<figure>
      <a href="${blobPath(site, reference)}"><img src="${blobPath(site, reference)}" alt="${name}" loading="lazy"></a>
      <figcaption><b>${name}</b> <small>${describeBlob(reference)}</small></figcaption>
    </figure>`,
  );
  return figures.length > 0 && html`<div class="pictures">${figures}</div>`;
}

export const pictures = (site: Site, fields: JsonObject) =>
  gallery(site, [...picturesIn(fields, "")].slice(0, MOST_PICTURES));

/** For a page of many tasks, whose originals would be a long download. */
export const smallestPicture = (site: Site, fields: JsonObject) =>
  gallery(site, [...picturesIn(fields, "")].sort(([, a], [, b]) => a.size - b.size).slice(0, 1));

export function errorCard(site: Site, { id, run, place, name, code, message, stack, at }: RunError): Html {
  return html`<form class="card problem" method="post" action="${site.base}/errors/${encodeURIComponent(id)}/replay">
    <div class="row">
      <div><b>${message}</b><br><small>${code ?? name} at node ${place} of ${runLink(site, run)}, ${time(at)}</small></div>
      <button class="primary">Replay</button>
    </div>
    <details>
      <summary>Details, and fields to change</summary>
      ${stack && html`<pre>${stack}</pre>`}
      <label>Fields to merge in, as JSON <textarea name="fields" rows="2" placeholder="{}"></textarea></label>
    </details>
  </form>`;
}
