// Collects a suite's tables as Markdown, and prints them in columns as their rows come.
import os from "node:os";

const NAME_WIDTH = 50;
const CELL_WIDTH = 18;

const figure = (value) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));
export const time = (ms) => (ms < 0.1 ? `${figure(ms * 1000)} µs` : `${figure(ms)} ms`);
export const size = (bytes) => (bytes < 1e6 ? `${figure(bytes / 1e3)} KB` : `${figure(bytes / 1e6)} MB`);
export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
export const percent = (share) => `${(share * 100).toFixed(1)}%`;
/** A figure that has a target, marked if it misses. */
export const judged = (text, holds) => (holds ? text : `**${text}, missed**`);

export class Report {
  lines = [];
  /** `{ name, ratios, target }` for each row that was raced. A ratio is how many times as fast as a peer pixmill is. */
  races = [];
  failures = 0;
  #only;
  #table;

  constructor(suite, only, credit) {
    this.suite = suite;
    this.#only = only;
    const machine = `${os.cpus()[0].model.trim()}, ${os.availableParallelism()} cores, ${os.type()} ${os.arch()}`;
    this.facts = new Set([machine, credit, `Node ${process.versions.node}`]);
    console.log(`\n${suite}: ${[...this.facts].join("; ")}`);
  }

  wants(name) {
    return this.#only.test(name);
  }

  text(paragraph) {
    this.lines.push("", paragraph);
    console.log(`\n${paragraph.replaceAll("**", "")}`);
  }

  /** Starts a table, which is shown once it has a row. */
  table(columns) {
    this.#table = { columns, shown: false };
  }

  /** Adds the cells that `measure` gives, if the row is wanted. A failure is shown, and costs that row alone. */
  async row(name, measure) {
    if (!this.wants(name)) return;
    try {
      this.#add([name, ...(await measure())]);
    } catch (error) {
      console.error(error);
      this.failures++;
      this.#add(this.#table.columns.map((_, i) => [name, "**failed**"][i] ?? ""));
    }
  }

  #add(cells) {
    const { columns, shown } = this.#table;
    if (!shown) {
      this.#table.shown = true;
      this.lines.push("", `| ${columns.join(" | ")} |`, `|${"---|".repeat(columns.length)}`);
      console.log(`\n${this.#inColumns(columns)}`);
    }
    this.lines.push(`| ${cells.join(" | ")} |`);
    console.log(this.#inColumns(cells));
  }

  #inColumns(cells) {
    const width = (i) => Math.max(i === 0 ? NAME_WIDTH : CELL_WIDTH, this.#table.columns[i].length);
    const padded = cells.map((cell, i) => String(cell).replaceAll("**", "").padEnd(width(i)));
    return padded.join(" ").trimEnd();
  }

  /** Starts a table for `race` rows. Output sizes are held against the first peer's. */
  raceTable(title, peers) {
    this.table([title, "pixmill", ...peers, `bytes (of ${peers[0]}'s)`]);
    this.peers = peers;
  }

  /** Adds the row of a race. A peer may be absent from it. The target is a ratio to the first peer. */
  race(name, measure, { target, sized = true } = {}) {
    return this.row(name, async () => {
      const { pixmill, ...others } = await measure();
      const { peers } = this;
      const finishers = peers.filter((peer) => others[peer]?.ms);
      const ratios = Object.fromEntries(finishers.map((peer) => [peer, others[peer].ms / pixmill.ms]));
      this.races.push({ name, ratios, target });
      const against = (peer) => {
        if (!ratios[peer]) return others[peer] ? "fails" : "";
        const cell = `${time(others[peer].ms)}, ${times(ratios[peer])}`;
        if (ratios[peer] < 1) return `**${cell} loss**`;
        return peer === peers[0] && ratios[peer] < target ? `**${cell} < ${target}x**` : cell;
      };
      const theirs = others[peers[0]]?.bytes;
      const share = theirs ? ` (${Math.round((100 * pixmill.bytes) / theirs)}%)` : "";
      return [time(pixmill.ms), ...peers.map(against), sized && pixmill.bytes ? size(pixmill.bytes) + share : ""];
    });
  }

  /** Lists the losses, worst first, ahead of the tables in the Markdown and after them on the screen. */
  finish() {
    if (this.lines.length === 0) return console.log("No row matches.");
    if (this.races.length === 0) return;
    const worst = ({ ratios }) => Math.min(...Object.values(ratios));
    const lost = this.races.filter((row) => worst(row) < 1).sort((a, b) => worst(a) - worst(b));
    const losses = lost.map(({ name, ratios }) => {
      const winners = Object.entries(ratios).filter(([, ratio]) => ratio < 1);
      return `- ${name}: ${winners.map(([peer, ratio]) => `${times(ratio)} ${peer}`).join(", ")}`;
    });
    const tables = this.lines.splice(0);
    const count = `pixmill is the fastest in ${this.races.length - lost.length} of ${this.races.length} rows.`;
    this.text(lost.length > 0 ? `${count} It loses these:\n\n${losses.join("\n")}` : count);
    this.lines.push(...tables);
  }
}
