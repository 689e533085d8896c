import { html } from "hono/html";
import { type Html, page } from "./layout.ts";
import type { Site } from "./site.ts";

export function launchPage(site: Site): Html {
  const names = [...site.definitions.keys()].map((name) => html`<option value="${name}">${name}</option>`);
  const hasNames = names.length > 0;
  return page(
    site,
    { title: "Launch" },
    html`<h1>Launch a run</h1>
      <form class="card stack narrow" method="post" enctype="multipart/form-data" action="${site.base}/launch">
        ${hasNames && html`<label>Definition <select name="name">${names}</select></label>`}
        <label>${hasNames ? "Or write one" : "Definition"} <small>JSON or XML</small>
          <textarea name="definition" rows="${hasNames ? 3 : 10}" spellcheck="false" ${!hasNames && "required"}></textarea></label>
        <label>Picture <small>optional; it goes in the field image</small><input type="file" name="image"></label>
        <label>Fields <small>JSON</small><textarea name="fields" rows="3" placeholder="{}" spellcheck="false"></textarea></label>
        <button class="primary">Start the run</button>
      </form>`,
  );
}
