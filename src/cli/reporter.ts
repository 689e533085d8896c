// Tells of a batch: a line for each image that needs one, a progress bar, and a summary.
import type { Flags } from "./flags.ts";
import type { Report, Success } from "./report.ts";
import { complain, hasStatusLine, print, remark, showStatus } from "./terminal.ts";
import { counted, duration, saving } from "./wording.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 100;

function details({ input, status, source, outputs, tags, stages }: Success): string[] {
  const files = outputs.map(
    ({ path, width, height, size }) => `  ${path}: ${width}x${height}, ${saving(source.size, size)}`,
  );
  const times = stages.map(({ name, ms }) => `${name} ${duration(ms)}`);
  return [
    `${input}: ${source.width}x${source.height}${status === "unchanged" ? ", up to date" : ""}`,
    ...files,
    ...(tags.length ? [`  tags: ${tags.join(", ")}`] : []),
    ...(times.length ? [`  stages: ${times.join(", ")}`] : []),
  ];
}

export class Reporter {
  readonly counts = { done: 0, unchanged: 0, failed: 0, ignored: 0 };
  readonly #flags: Flags;
  readonly #start = performance.now();
  #bytesIn = 0;
  #bytesOut = 0;
  #firstPath: string | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(flags: Flags) {
    this.#flags = flags;
  }

  get finished(): number {
    return this.counts.done + this.counts.unchanged + this.counts.failed;
  }

  /** On a terminal only. `inputs` is a listing of its own, which is counted while the work goes on. */
  async showProgress(inputs: AsyncIterable<unknown>): Promise<void> {
    if (!hasStatusLine || this.#flags.quiet) return;
    let total = 0;
    let isCounted = false;
    this.#timer = setInterval(() => showStatus(isCounted ? this.#bar(total) : `${this.finished}/?`), REDRAW_MS);
    for await (const _ of inputs) {
      if (!this.#timer) return;
      total++;
    }
    isCounted = true;
  }

  async add(report: Report): Promise<void> {
    const { json, verbose, quiet } = this.#flags;
    this.counts[report.status]++;
    if (json) await print(JSON.stringify(report));
    if (report.status === "failed") return complain(`${report.input}: ${report.error.message}`);
    if (!json && (verbose || report.outputs.length === 0)) await print(...details(report));
    if (report.status === "unchanged") return;
    if (!quiet) for (const warning of report.warnings) complain(`${report.input}: warning: ${warning}`);
    this.#firstPath ??= report.outputs[0]?.path;
    this.#bytesIn += report.source.size;
    for (const { size } of report.outputs) this.#bytesOut += size;
  }

  /** `folder` is where the outputs went, if they went to one. */
  summarize(folder: string | undefined): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    showStatus("");
    if (this.#flags.quiet) return;
    const { done, unchanged, failed, ignored } = this.counts;
    const place = done > 1 ? folder : this.#firstPath?.replace(/^-$/, "standard output");
    const outcome = place ? `written to ${place} (${saving(this.#bytesIn, this.#bytesOut)})` : "tagged";
    const parts = [
      done && `${counted(done, "image")} ${outcome} in ${duration(performance.now() - this.#start)}`,
      unchanged && `${unchanged} up to date`,
      failed && `${failed} failed`,
      ignored && `${counted(ignored, "other file")} ignored`,
    ].filter(Boolean);
    if (parts.length) remark(parts.join(", "));
  }

  #bar(total: number): string {
    const { finished } = this;
    const filled = Math.round(Math.min(finished / total, 1) * BAR_WIDTH);
    // Images that were up to date took next to no time, and say nothing of the pace.
    const pace = (performance.now() - this.#start) / this.counts.done;
    const left = this.counts.done && finished < total ? `, ${duration(pace * (total - finished))} left` : "";
    return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${finished}/${total}${left}`;
  }
}
