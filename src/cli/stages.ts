// Turns flags, and a saved pipeline, into the pipeline that runs.
import { isUtf8 } from "node:buffer";
import fs from "node:fs/promises";
import { messageOf } from "../errors/pixmill-error.ts";
import { type Pipeline, pipeline, type StageJSON } from "../index.ts";
import { entryOf, readEntries } from "../pipeline/json.ts";
import type { Flags } from "./flags.ts";
import { refuse } from "./refuse.ts";

const GEOMETRY = ["crop", "rotate", "flip"] as const;
const RESIZE = ["width", "height", "fit", "position", "kernel", "enlarge"] as const;
const FILTERS = ["brightness", "contrast", "saturation", "vibrance", "grayscale", "sepia", "blur", "sharpen"] as const;
const COMPRESS = ["format", "quality", "maxBytes", "effort", "lossless", "palette", "progressive", "keep"] as const;

const given = (flags: Flags, names: readonly (keyof Flags)[]) =>
  names.filter((name) => flags[name] !== undefined).map((name) => [name, flags[name]] as const);

const stagesFor = (flags: Flags, names: readonly (keyof Flags)[]) =>
  given(flags, names).map(([name, value]) => entryOf(name, value === true ? undefined : value));

const namesOf = (stages: StageJSON[]) => readEntries(stages).map(({ name }) => name);

/** Those that a pipeline names for its outputs, in variants too. */
export const formatsOf = (chain: Pipeline): string[] => JSON.stringify(chain).match(/(?<="format":")\w+/g) ?? [];

async function readSaved(file: string): Promise<StageJSON[]> {
  try {
    const bytes = await fs.readFile(file);
    if (!isUtf8(bytes)) refuse("It is not UTF-8 text. Save it as UTF-8.");
    return pipeline(bytes.toString()).toJSON().stages;
  } catch (error) {
    // JSON.parse quotes the lines around a fault.
    refuse(`${file}: ${messageOf(error).replace(/\s*\n\s*/g, " ")}`);
  }
}

/** Lays options over those of every `compress`, in variants too, since only the last that a picture meets counts. */
function amendCompress(stages: StageJSON[], options: object): StageJSON[] {
  return readEntries(stages).map(({ name, argument }) => {
    if (name === "compress") return { compress: { ...Object(argument), ...options } };
    if (name !== "variants") return entryOf(name, argument);
    const branches = Object.entries(argument as Record<string, StageJSON[]>);
    return { variants: Object.fromEntries(branches.map(([key, branch]) => [key, amendCompress(branch, options)])) };
  });
}

/** `encodes` is false where there is only tagging to do, and nothing says to write a file. */
export async function pipelineFor(flags: Flags): Promise<{ chain: Pipeline; encodes: boolean }> {
  const resize = given(flags, RESIZE);
  const padding = flags.fit === "contain" ? { background: flags.background } : {};
  const compress = given(flags, [...COMPRESS, "background"]);
  const stages = [
    ...stagesFor(flags, GEOMETRY),
    ...(resize.length ? [{ resize: { ...Object.fromEntries(resize), ...padding } }] : []),
    ...stagesFor(flags, FILTERS),
    ...(flags.pipeline === undefined ? [] : await readSaved(flags.pipeline)),
    ...stagesFor(flags, ["tag"]),
  ];
  const names = namesOf(stages);
  const onlyTags = names.length > 0 && names.every((name) => name === "tag");
  const encodes = !onlyTags || compress.length > 0 || flags.out !== undefined;
  if (encodes && !names.includes("compress")) {
    // Before the variants, so that their own come later and count. Otherwise before the tags that end the list.
    const fork = names.indexOf("variants");
    stages.splice(fork >= 0 ? fork : names.findLastIndex((name) => name !== "tag") + 1, 0, "compress");
  }
  return { chain: pipeline(amendCompress(stages, Object.fromEntries(compress))), encodes };
}
