import { invalid, optional, options, text } from "../errors/rules.ts";
import { type ImageInput, Input } from "../pool/input.ts";
import { follow, Scope } from "../scheduler/scope.ts";
import { type Description, describe } from "../worker/describe.ts";
import type { Result } from "./result.ts";
import { limitsOf, RUN_RULES, type RunOptions } from "./settings.ts";

export type InspectOptions = Pick<RunOptions, "limits" | "signal">;

const checkOptions = options<InspectOptions>({ limits: RUN_RULES.limits, signal: RUN_RULES.signal });

/** What a file's header says. Nothing is decoded, and no WebAssembly is loaded. */
export async function inspect(image: ImageInput, given?: InspectOptions): Promise<Description> {
  const checked = checkOptions(given, "inspect");
  const limits = limitsOf(checked);
  const input = new Input(image);
  const scope = new Scope();
  const stopFollowing = follow(checked.signal, (reason) => scope.abort(reason));
  try {
    scope.throwIfAborted();
    input.check(limits);
    return await describe(await input.read(limits, scope), limits);
  } finally {
    input.close();
    stopFollowing();
  }
}

/** Only these are replaced, so that "scan 2024.05.01" keeps its date. */
export const IMAGE_EXTENSION = /\.(a?png|avif|bmp|gif|hei[cf]|jfif|jpe?g?|jxl|rgba|tiff?|webp)$/i;

/** A file name with the extension of `format`. One that is already right is kept as it is written. */
export function withExtension(name: string, format: string): string {
  const extension = format === "jpeg" ? "jpg" : format;
  const isRight = [format, extension].some((right) => name.toLowerCase().endsWith(`.${right}`));
  return isRight ? name : `${name.replace(IMAGE_EXTENSION, "")}.${extension}`;
}

/** A result as a `File`, with the right type and extension. The name defaults to the source's. */
export function toFile(
  result: Pick<Result, "bytes" | "type" | "format"> & Partial<Pick<Result, "source">>,
  name?: string,
): File {
  if (!ArrayBuffer.isView(result?.bytes)) invalid("toFile's first argument", "the result of a pipeline", result);
  const base = optional(text)(name, "toFile's name") || result.source?.name || "image";
  return new File([result.bytes], withExtension(base, result.format), { type: result.type });
}
