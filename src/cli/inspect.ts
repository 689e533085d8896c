// `pixmill inspect`: what each image's header says.
import { type Description, inspect, mapConcurrent } from "../index.ts";
import type { Flags } from "./flags.ts";
import { type Input, Inputs } from "./inputs.ts";
import { open } from "./reading.ts";
import { refuse } from "./refuse.ts";
import { failureOf } from "./report.ts";
import { complain, print } from "./terminal.ts";
import { bytes } from "./wording.ts";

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
    ...metadata.map(([name, value]) => `${name} ${JSON.stringify(value)}`),
  ];
  return facts.filter(Boolean).join(", ");
}

async function read(input: Input) {
  try {
    return { input: input.path, status: "done" as const, ...(await inspect(open(input))) };
  } catch (error) {
    return failureOf(input.path, error);
  }
}

export async function inspectAll(args: string[], { json }: Flags): Promise<void> {
  let isEmpty = true;
  for await (const report of mapConcurrent(new Inputs(args).list(), read, { concurrency: 4 })) {
    isEmpty = false;
    if (json) await print(JSON.stringify(report));
    if (report.status === "failed") {
      complain(`${report.input}: ${report.error.message}`);
      process.exitCode = 1;
    } else if (!json) await print(`${report.input}: ${describe(report)}`);
  }
  if (isEmpty) refuse(`There are no images in ${args.join(", ")}.`);
}
