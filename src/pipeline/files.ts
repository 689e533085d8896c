import { invalid, optional, options, text } from "../errors/rules.ts";
import { type ImageInput, Input } from "../pool/input.ts";
import { defaultPool, type WorkerPool } from "../pool/pool.ts";
import { follow, Scope } from "../scheduler/scope.ts";
import type { Description } from "../worker/describe.ts";
import type { Result } from "./result.ts";
import { limitsOf, RUN_RULES, type RunOptions } from "./settings.ts";

export type InspectOptions = Pick<RunOptions, "limits" | "pool" | "signal">;

const checkOptions = options<InspectOptions>({
  limits: RUN_RULES.limits,
  pool: RUN_RULES.pool,
  signal: RUN_RULES.signal,
});

/** What a file's header says. Nothing is decoded, and no WebAssembly is loaded. A `pool` lends its codecs. */
export async function inspect(image: ImageInput, given?: InspectOptions): Promise<Description> {
  const checked = checkOptions(given, "inspect");
  const limits = limitsOf(checked);
  const pool = (checked.pool ?? defaultPool()) as WorkerPool;
  const input = new Input(image);
  const scope = new Scope();
  const stopFollowing = follow(checked.signal, (reason) => scope.abort(reason));
  try {
    scope.throwIfAborted();
    input.check(limits);
    return await pool.describe(await input.read(limits, scope), limits, scope);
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
