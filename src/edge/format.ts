// What `format=auto` chooses.
import type { CompressOptions } from "../ops/compress/options.ts";
import type { Description } from "../worker/describe.ts";

/** The formats that an `Accept` header names. Wildcards do not count: browsers that lack a format send them too. */
export function acceptedOf(accept: string | null, offered: readonly string[]): string[] {
  const ranges = (accept ?? "").toLowerCase().split(",");
  const types = ranges
    .filter((range) => !/;\s*q=0(\.0*)?\s*(;|$)/.test(range))
    .map((range) => range.split(";")[0].trim());
  return offered.filter((format) => types.includes(`image/${format}`));
}

/** The first accepted format that loses nothing of the source, or else one that every client shows. */
export function chooseFormat(
  accepted: readonly string[],
  source: Description,
  asked: CompressOptions,
): CompressOptions {
  const isDrawing = source.format === "png" || source.format === "gif";
  const lossless = asked.lossless ?? (isDrawing && asked.quality === undefined ? true : undefined);
  const animates = source.frames > 1 && asked.animated !== false;
  const format = accepted.find((name) => name === "webp" || !(lossless || animates));
  if (format) return { ...asked, format, lossless };
  return { ...asked, format: lossless || isDrawing || source.alpha ? "png" : "jpeg" };
}
