// How what is known of a picture is shown to a stage, or given as the result.
import type { Pixels, Size } from "../image/shape.ts";
import type { Rendition } from "../worker/job.ts";
import { type Absences, type Result, withAbsences } from "./result.ts";

export interface Outline extends Size {
  readonly format: string;
  readonly type: string;
  readonly frames: number;
}

export interface Known {
  source?: Result["source"];
  outline?: Outline;
  pixels?: Pixels;
  /** Its `bytes` are empty when the job encoded nothing. */
  file?: Rendition;
  /** The results of branches that ran on their own. */
  variants?: Record<string, Result>;
  /** What an earlier job's `tag` found. */
  tags: string[];
  /** What `classify` gave. */
  labels: string[];
  analysis?: Result["analysis"];
  warnings: string[];
}

/** What a result and its variants have in common. */
export type Shared = Pick<Result, "meta" | "value" | "stages">;

interface View {
  readonly present: Record<string, unknown>;
  readonly absences: Absences;
}

/** A stage sees the pixels or the file, never both, so that what it gets does not depend on what others asked for. */
export type Showing = "pixels" | "file" | "either";

const NO_PIXELS =
  "There is no item.pixels here: only a stage between image stages has it. Give this one { pixels: true }.";
const NO_SIZE = "There is no item.size here, because no file has been made yet. The input's is item.source.size.";
const NOT_ENCODED =
  "There are no bytes, because nothing has been encoded. Add compress() first. The original is the input.";
const BETWEEN =
  "There is no item.bytes here: a stage between image stages, or with { pixels: true }, sees item.pixels. Put it after the last image stage to see the finished file.";
const unread = (key: string) => [
  key,
  `There is no ${key}, because no image stage has read the input. Use inspect(item.input), or put an image stage first.`,
];

const BOTH: Absences = {};
const ONLY_PIXELS: Absences = { bytes: BETWEEN, size: NO_SIZE };
const ONLY_FILE: Absences = { pixels: NO_PIXELS };
const NO_FILE: Absences = { bytes: NOT_ENCODED };
const NEITHER: Absences = { ...NO_FILE, ...ONLY_FILE, size: NO_SIZE };
const UNREAD: Absences = {
  ...NEITHER,
  ...Object.fromEntries(["width", "height", "format", "type", "frames", "source"].map(unread)),
};

function absencesOf(outline: unknown, bytes: unknown, pixels: unknown): Absences {
  if (!outline) return UNREAD;
  if (bytes) return pixels ? BOTH : ONLY_FILE;
  return pixels ? ONLY_PIXELS : NEITHER;
}

export function viewOf(known: Known, showing: Showing, shared: Shared): View {
  const { outline, source } = known;
  const file = showing === "pixels" ? undefined : known.file;
  const pixels = showing === "file" ? undefined : known.pixels;
  const bytes = file?.bytes.length ? file.bytes : undefined;
  const analysis = file?.analysis ?? known.analysis;
  const present: Record<string, unknown> = {};

  if (bytes) Object.assign(present, { bytes, size: bytes.length });
  if (pixels) present.pixels = pixels;
  if (outline) {
    const { type, format, width, height, frames } = file ?? outline;
    Object.assign(present, { type, format, width, height, frames, source });
  }
  if (file?.quality !== undefined) present.quality = file.quality;
  if (analysis !== undefined) present.analysis = analysis;
  present.tags = [...new Set([...(file?.tags.length ? file.tags : known.tags), ...known.labels])];
  present.warnings = [...known.warnings];

  const variants = Object.entries(file?.variants ?? {}).map(([name, variant]) => [
    name,
    resultOf({ ...known, variants: undefined, analysis: undefined, file: variant }, shared),
  ]);
  present.variants = known.variants ?? Object.fromEntries(variants);
  return { present: Object.assign(present, shared), absences: absencesOf(outline, bytes, pixels) };
}

export function resultOf(known: Known, shared: Shared): Result {
  const { present } = viewOf(known, "file", shared);
  present.size ??= 0;
  return withAbsences(present, present.bytes ? BOTH : NO_FILE);
}
