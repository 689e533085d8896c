#!/usr/bin/env node
import { program } from "commander";
import { flow } from "./flow.ts";

program.name("pixmill").description("Resize, filter, compress and tag images").addCommand(flow);

await program.parseAsync().catch((error) => {
  // An error with a code explains itself. Any other is a bug, and needs its stack.
  console.error(typeof error?.code === "string" ? `pixmill: ${error.message}` : error);
  process.exitCode = 1;
});
