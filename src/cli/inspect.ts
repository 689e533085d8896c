// `pixmill inspect`: what each image's header says.
import { createPool, type Description, type InspectOptions, inspect, mapConcurrent } from "../index.ts";
import { codecsFor } from "./codecs.ts";
import type { Flags } from "./flags.ts";
import { type Input, Inputs } from "./inputs.ts";
import { open } from "./reading.ts";
import { refuse } from "./refuse.ts";
import { failureOf } from "./report.ts";
import { complain, print } from "./terminal.ts";
import { bytes } from "./wording.ts";

/** Six places give a position to a hand's breadth, and the shortest exposure to two digits. */
const rounded = (_: string, value: unknown) => (typeof value === "number" ? Number(value.toFixed(6)) : value);

function describe({ format, width, height, size, alpha, frames, profile, exif }: Description): string {
  const { orientation, ...others } = exif;
  const metadata = Object.entries(others).filter(([, value]) => value !== undefined);
  const facts = [
    `${format} ${width}x${height}`,
    bytes(size),
    alpha && "alpha",
    frames > 1 && `${frames} frames`,
    profile && `profile ${JSON.stringify(profile)}`,
    orientation > 1 && `orientation ${orientation}`,
    ...metadata.map(([name, value]) => `${name} ${JSON.stringify(value, rounded)}`),
  ];
  return facts.filter(Boolean).join(", ");
}

async function read(input: Input, options: InspectOptions) {
  try {
    return { input: input.path, status: "done" as const, ...(await inspect(open(input), options)) };
  } catch (error) {
    return failureOf(input.path, error);
  }
}

export async function inspectAll(args: string[], { json, limit }: Flags): Promise<void> {
  const options = { pool: createPool({ codecs: await codecsFor() }), limits: limit };
  const reports = mapConcurrent(new Inputs(args).list(), (input) => read(input, options), { concurrency: 4 });
  let isEmpty = true;
  for await (const report of reports) {
    isEmpty = false;
    if (json) await print(JSON.stringify(report));
    if (report.status === "failed") {
      complain(`${report.input}: ${report.error.message}`);
      process.exitCode = 1;
    } else if (!json) await print(`${report.input}: ${describe(report)}`);
  }
  if (isEmpty) refuse(`There are no images in ${args.join(", ")}.`);
}
