// Puts a suite's figures in docs/performance.md, between the comments that bear its name.
import fs from "node:fs";
import { chart } from "./chart.js";

const DOCS = new URL("../../docs/", import.meta.url);
const PAGE = new URL("performance.md", DOCS);
const CHARTED = ["headline", "browser", "wide"];

export function publish({ suite, lines, races, peers, facts }) {
  if (lines.length === 0) return;
  const [opening, closing] = [`<!-- ${suite} -->`, `<!-- /${suite} -->`];
  const page = fs.readFileSync(PAGE, "utf8");
  const [start, end] = [page.indexOf(opening), page.indexOf(closing)];
  if (start < 0 || end < start) throw new Error(`docs/performance.md needs ${opening} and then ${closing}.`);

  const section = [opening, ...lines, "", `Measured on ${[...facts].join("; ")}.`, "", ""];
  if (CHARTED.includes(suite)) {
    const [file, title] = [`charts/${suite}.svg`, `pixmill's speed as a multiple of ${peers[0]}'s`];
    fs.mkdirSync(new URL("charts", DOCS), { recursive: true });
    fs.writeFileSync(new URL(file, DOCS), chart(title, races, peers[0]));
    section.splice(1, 0, "", `![${title}](${file})`);
  }
  fs.writeFileSync(PAGE, page.slice(0, start) + section.join("\n") + page.slice(end));
}
