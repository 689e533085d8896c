import { PixmillError } from "../errors/pixmill-error.ts";
import type { Codec, Writer } from "./codec.ts";
import { CODECS } from "./formats.ts";
import { rgba } from "./rgba.ts";

/** The built-in codec for a file, by its first bytes. */
export const readerOf = (bytes: Uint8Array): Codec | undefined => CODECS.find((codec) => codec.matches(bytes));

export function writerOf(format: string, plugged: readonly Writer[]): Writer {
  const writers = [...CODECS.filter((codec): codec is Codec & Writer => !!codec.encoder), rgba, ...plugged];
  const writer = writers.find((candidate) => candidate.format === format);
  if (writer) return writer;
  const known = writers.map((candidate) => candidate.format).join(", ");
  const source = format === "avif" || format === "jxl" ? ` from "pixmill/codecs/${format}"` : "";
  throw new PixmillError(
    "unsupported",
    `No codec here writes the format ${format}. Choose from ${known}, or add its codec${source} to createPool({ codecs }).`,
  );
}
