// The stored form of a pipeline: { "version": 1, "stages": [{ "resize": { "width": 400 } }, "grayscale"] }.
import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { fields, invalid, listOf, optional, rule } from "../errors/rules.ts";
import type { Stage } from "./stage.ts";

const VERSION = 1;

/** A stage's name alone, or an object whose one key is the name and whose value is the argument. */
export type StageJSON = string | { readonly [name: string]: unknown };

export interface PipelineJSON {
  version: typeof VERSION;
  stages: StageJSON[];
}

/** The stored form, with or without its version; the list of stages alone; or the text of either. */
export type PipelineSource = { version?: number; stages: readonly StageJSON[] } | readonly StageJSON[] | string;

export interface Entry {
  readonly name: string;
  readonly argument?: unknown;
}

function checkEntry(value: unknown, place: string): Entry {
  if (typeof value === "string") return { name: value };
  const entries = typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
  // Stores do not all keep the order of an object's keys, so two stages may not share one.
  if (entries.length !== 1) invalid(place, 'one stage, such as "grayscale" or { "resize": { "width": 400 } }', value);
  const [[name, argument]] = entries;
  return { name, argument: argument ?? undefined };
}

const checkStored = fields<{ version?: number; stages: Entry[] }>({
  version: optional(rule(`${VERSION} (a later one needs a newer pixmill)`, (value) => value === VERSION)),
  stages: listOf(checkEntry),
});

function parse(text: string): unknown {
  try {
    // Trimming also drops the byte order mark that some editors write.
    return JSON.parse(text.trim());
  } catch (cause) {
    throw new PixmillError("invalid-option", `The pipeline is not valid JSON: ${messageOf(cause)}`, { cause });
  }
}

export function readEntries(source: unknown): Entry[] {
  const json = typeof source === "string" ? parse(source) : source;
  return checkStored(Array.isArray(json) ? { stages: json } : json, "pipeline").stages;
}

export const entryOf = (name: string, argument: unknown): StageJSON =>
  argument === undefined ? name : { [name]: argument };

function refuse(name: string): never {
  const advice = "Save the built-in stages, and add this one after pipeline(json).";
  throw new PixmillError("invalid-option", `The stage "${name}" holds a function, which JSON cannot. ${advice}`);
}

export function stageToJSON(stage: Stage): StageJSON {
  if (stage.kind === "when") refuse("when");
  if (stage.kind === "built-in") return stage.classify ? refuse(stage.step.name) : (stage.json as StageJSON);
  if (stage.kind === "variants") return variantsToJSON(stage.branches);
  const { name, fn, options } = stage;
  return fn || options.when || options.undo || options.retry?.if ? refuse(name) : { stage: { name, ...options } };
}

export function variantsToJSON(branches: Readonly<Record<string, readonly Stage[]>>): StageJSON {
  return {
    variants: Object.fromEntries(Object.entries(branches).map(([name, stages]) => [name, stages.map(stageToJSON)])),
  };
}

export function toJSON(stages: readonly Stage[]): PipelineJSON {
  // JSON has no infinity, and would write null. The largest whole number bounds nothing either.
  const finite = (_: string, value: unknown) => (value === Infinity ? Number.MAX_SAFE_INTEGER : value);
  return { version: VERSION, stages: JSON.parse(JSON.stringify(stages.map(stageToJSON), finite)) };
}
