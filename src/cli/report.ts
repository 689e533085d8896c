// What is told of each image. With --json, this is the line that is printed.
import { messageOf } from "../errors/pixmill-error.ts";
import type { Result } from "../index.ts";
import { inFlags } from "./wording.ts";

export interface Output extends Pick<Result, "format" | "width" | "height" | "size" | "frames" | "quality"> {
  path: string;
  variant?: string;
}

export interface Findings extends Pick<Result, "source" | "tags" | "analysis" | "warnings"> {
  outputs: Output[];
}

export interface Success extends Findings {
  input: string;
  status: "done" | "unchanged";
  stages: { name: string; ms: number }[];
}

export interface Failure {
  input: string;
  status: "failed";
  error: { code?: string; message: string };
}

export type Report = Success | Failure;

/** A file to write. Nested variants have their names joined. */
export interface Rendition {
  readonly result: Result;
  readonly variant?: string;
}

export function renditionsOf(result: Result, variant?: string): Rendition[] {
  const variants = Object.entries(result.variants);
  if (variants.length === 0) return [{ result, variant }];
  return variants.flatMap(([name, inner]) => renditionsOf(inner, variant ? `${variant}-${name}` : name));
}

export function outputOf({ result, variant }: Rendition, path: string): Output {
  const { format, width, height, size, frames, quality } = result;
  return { path, variant, format, width, height, size, frames, quality };
}

export function findingsOf({ source, tags, analysis, warnings }: Result, outputs: Output[]): Findings {
  return { source, outputs, tags, analysis, warnings: [...warnings] };
}

export function failureOf(input: string, error: unknown): Failure {
  return { input, status: "failed", error: { code: Object(error).code, message: inFlags(messageOf(error)) } };
}
