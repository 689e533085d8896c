// The main command: inputs, through a pipeline, to a destination.
import path from "node:path";
import { mapConcurrent, type Pipeline, type Result } from "../index.ts";
import { type Destination, namesFile, nowhere, oneFile, standardOutput } from "./destination.ts";
import type { Flags } from "./flags.ts";
import { type Input, Inputs } from "./inputs.ts";
import { OutputFolder } from "./output-folder.ts";
import { isWithin, realPath } from "./paths.ts";
import { refuse } from "./refuse.ts";
import { failureOf, type Report } from "./report.ts";
import { Reporter } from "./reporter.ts";
import { createRunner, extentOf, type Runner } from "./runner.ts";
import { pipelineFor } from "./stages.ts";
import { emit, remark } from "./terminal.ts";
import { formatCalled } from "./values.ts";

const DEFAULT_FOLDER = `out${path.sep}`;
/** After these, no other image would fare better. */
const DISK_FAILURES = ["ENOSPC", "EDQUOT", "EROFS"];

interface Job {
  readonly inputs: Inputs;
  readonly runner: Runner;
  readonly destination: Destination;
}

/** Images are worked on together, but saved in order, so that which gets a name never depends on timing. */
async function* reportsOf(job: Job, listing: AsyncIterable<Input>): AsyncGenerator<Report> {
  const { inputs, runner, destination } = job;
  const save = async (input: Input, result: Result): Promise<Report> => {
    const stages = result.stages.map(({ name, ms }) => ({ name, ms }));
    return { input: input.path, status: "done", ...(await destination.save(input, result, inputs)), stages };
  };
  const prepare = async (input: Input, signal: AbortSignal): Promise<Result | Report> => {
    const earlier = destination.recall?.(input);
    if (earlier) return { input: input.path, status: "unchanged", ...earlier, stages: [] };
    return runner.run(input, signal);
  };
  const fail = (input: Input) => (error: unknown) => failureOf(input.path, error);
  const concurrency = 2 * Math.max(runner.workers, 1);
  const prepared = mapConcurrent(
    listing,
    async (input, { signal }) => [input, await prepare(input, signal).catch(fail(input))] as const,
    { concurrency, window: 4 * concurrency },
  );
  for await (const [input, outcome] of prepared) {
    yield "status" in outcome ? outcome : await save(input, outcome).catch(fail(input));
  }
}

/** An image's name says its format. */
function withFormatOf(file: string, flags: Flags): Flags {
  const named = formatCalled(path.extname(file)) ?? refuse(`pixmill cannot write the format of ${file}.`);
  if (flags.format && flags.format !== named) refuse(`--format ${flags.format} does not agree with the name ${file}.`);
  return { ...flags, format: named };
}

function destinationFor(out: string, chain: Pipeline, flags: Flags): Destination {
  if (out === "") refuse('--out is empty. Give it a folder, an image\'s name or "-".');
  if (out !== "-") return namesFile(out) ? oneFile(out) : new OutputFolder(out, chain, flags);
  if (process.stdout.isTTY) refuse("An image cannot be shown on a terminal. Redirect it, or give --out a name.");
  if (flags.json || flags.verbose)
    refuse("Standard output cannot take both the image and a report. Give --out a name.");
  return standardOutput;
}

export async function convert(args: string[], given: Flags): Promise<void> {
  const out = given.out ?? (args.length === 1 && args[0] === "-" ? "-" : DEFAULT_FOLDER);
  const flags = namesFile(out) ? withFormatOf(out, given) : given;
  const { chain, encodes } = await pipelineFor(flags);
  if (flags.printPipeline) return emit(`${JSON.stringify(chain, null, 2)}\n`);

  const destination = encodes ? destinationFor(out, chain, flags) : nowhere;
  const folder = destination instanceof OutputFolder ? destination : undefined;
  const inputs = new Inputs(args, folder);
  const extent = await extentOf(inputs);
  const { several } = extent;
  if (several && encodes && !folder) refuse(`--out ${out} takes one image, and there are several. Give it a folder.`);
  const runner = await createRunner(chain, flags, extent);

  const reporter = new Reporter(flags);
  const summarize = () => reporter.summarize(folder && out);
  // One image is worked on in this thread, which a codec's library can hold for longer than a handler should wait.
  for (const signal of several ? ["SIGINT", "SIGTERM"] : []) {
    // Files are written synchronously, so none is half done here. Dying of the signal stops a shell's loop too.
    process.once(signal, () => {
      summarize();
      if (folder) remark("Interrupted. Run the same command again to carry on.");
      process.kill(process.pid, signal);
    });
  }
  if (several) void reporter.showProgress(inputs.list());
  try {
    const listing = inputs.list(() => reporter.counts.ignored++);
    for await (const report of reportsOf({ inputs, runner, destination }, listing)) {
      await reporter.add(report);
      if (report.status !== "failed") continue;
      process.exitCode = 1;
      if (several && DISK_FAILURES.includes(report.error.code ?? "")) {
        refuse("Stopped, because the disk takes no more. When it does, run the same command again to carry on.");
      }
    }
  } finally {
    summarize();
  }
  if (reporter.finished > 0) return;
  const isInFolder = folder && args.some((arg) => isWithin(realPath(arg), folder.root));
  refuse(`There are no images in ${args.join(", ")}${isInFolder ? ", but for outputs. Choose another --out" : ""}.`);
}
