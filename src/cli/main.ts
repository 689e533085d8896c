#!/usr/bin/env node
import { program } from "commander";
import { version } from "../../package.json";
import { addFlags, type Flags, limitOption } from "./flags.ts";
import { flow } from "./flow.ts";
import { complain } from "./terminal.ts";

const INPUTS = 'files, folders or globs; "-" is standard input';
const EXAMPLES = `
Examples:
  pixmill photos/ --width 1024 --format webp --out web/
  pixmill photo.jpg --max-bytes 300kb --out small.jpg
  pixmill --width 200 < photo.jpg > thumbnail.jpg`;

// Each action loads its own code, so that none waits for another's.
addFlags(program)
  .name("pixmill")
  .description("Resize, filter, compress and tag images")
  .version(version)
  .enablePositionalOptions()
  .argument("[inputs...]", INPUTS)
  .addHelpText("after", EXAMPLES)
  .action(async (inputs: string[], flags: Flags) => {
    if (inputs.length === 0 && process.stdin.isTTY && !flags.printPipeline) program.help({ error: true });
    await (await import("./convert.ts")).convert(inputs.length ? inputs : ["-"], flags);
  });

program
  .command("inspect")
  .description("print what each image's header says")
  .argument("<inputs...>", INPUTS)
  .option("--json", "print a line of JSON for each image")
  .addOption(limitOption)
  .action(async (inputs: string[], flags: Flags) => (await import("./inspect.ts")).inspectAll(inputs, flags));

program.addCommand(flow);

await program.parseAsync().catch((error) => {
  // An error with a code explains itself. Any other is a bug, and needs its stack.
  if (typeof error?.code === "string") complain(error.message);
  else console.error(error);
  process.exitCode = 1;
});
