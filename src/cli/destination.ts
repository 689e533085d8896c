// Where results go: a folder, one file, standard output or nowhere.
import fs from "node:fs";
import path from "node:path";
import type { Result } from "../index.ts";
import { IMAGE_EXTENSION } from "../pipeline/files.ts";
import type { Input, Inputs } from "./inputs.ts";
import { statOf, writeWhole } from "./paths.ts";
import { refuse } from "./refuse.ts";
import { type Findings, findingsOf, outputOf, renditionsOf } from "./report.ts";
import { emit } from "./terminal.ts";

export interface Destination {
  /** What an earlier run found, if its files are still right. */
  recall?(input: Input): Findings | undefined;
  save(input: Input, result: Result, inputs: Inputs): Promise<Findings>;
}

export const refuseInput = (file: string): never =>
  refuse(`${file} is an input, and is never overwritten. Choose another --out.`);

/** Whether `--out` is one image's name. */
export const namesFile = (out: string): boolean => IMAGE_EXTENSION.test(out) && !statOf(out)?.isDirectory();

export const nowhere: Destination = { save: async (_, result) => findingsOf(result, []) };

function single(name: string, write: (bytes: Uint8Array, inputs: Inputs) => Promise<void>): Destination {
  return {
    async save(_, result, inputs) {
      const [only, ...others] = renditionsOf(result);
      if (others.length) refuse("Each variant needs a file of its own. Give --out a folder.");
      await write(result.bytes, inputs);
      return findingsOf(result, [outputOf(only, name)]);
    },
  };
}

export const standardOutput: Destination = single("-", emit);

/** The user chose this very name, so what has it is replaced. */
export const oneFile = (file: string): Destination =>
  single(file, async (bytes, inputs) => {
    const existing = statOf(file);
    if (existing && (await inputs.includes(existing))) refuseInput(file);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    writeWhole(file, bytes, path.join(path.dirname(file), `.pixmill-draft-${process.pid}`));
  });
