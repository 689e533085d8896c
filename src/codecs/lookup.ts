import { PixmillError } from "../errors/pixmill-error.ts";
import type { Codec, Writer } from "./codec.ts";
import { refuseForeign } from "./foreign.ts";
import { CODECS } from "./formats.ts";
import { rgba } from "./rgba.ts";

/** The codec for a file, by its first bytes. */
export function readerOf(bytes: Uint8Array): Codec {
  return CODECS.find((codec) => codec.matches(bytes)) ?? refuseForeign(bytes);
}

export function writerOf(format: string): Writer {
  const writers = [...CODECS.filter((codec): codec is Codec & Writer => !!codec.encoder), rgba];
  const writer = writers.find((candidate) => candidate.format === format);
  if (writer) return writer;
  const known = writers.map((candidate) => candidate.format).join(", ");
  throw new PixmillError(
    "unsupported",
    `No codec here writes the format ${format}. Choose from ${known}, or add its codec.`,
  );
}
