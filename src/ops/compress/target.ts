// Turns what was asked of `compress`, and what the source is, into what the encoder is told.
import type { Animation, Encoding, Writer } from "../../codecs/codec.ts";
import { writerOf } from "../../codecs/lookup.ts";
import { PixmillError } from "../../errors/pixmill-error.ts";
import { type ExifGroup, keepExif } from "../../image/exif/index.ts";
import type { Size } from "../../image/shape.ts";
import type { CompressOptions } from "./options.ts";

/** What the defaults depend on. */
export interface Subject extends Size {
  /** The source's. */
  readonly format: string;
  readonly lossless: boolean;
  readonly exif?: Uint8Array;
  readonly animation?: Animation;
  /** The source's profile, if it is one that `keep` can keep. */
  readonly wideProfile?: Uint8Array;
  isOpaque(): boolean;
}

export interface Target extends Writer {
  readonly options: CompressOptions;
  readonly encoding: Encoding;
}

function defaultFormat(subject: Subject, options: CompressOptions): string {
  const { format, animation } = subject;
  if (format === "webp" || (animation && options.animated !== false)) return "webp";
  if (format === "png" || format === "gif" || options.lossless) return "png";
  return format === "jpeg" || subject.isOpaque() ? "jpeg" : "png";
}

function isLossless(format: string, subject: Subject, options: CompressOptions): boolean {
  if (format === "png" || format === "rgba") return true;
  if (format === "jpeg") return false;
  const staysAsItIs = !options.format || (format === subject.format && !options.quality);
  return options.lossless ?? (staysAsItIs && subject.lossless);
}

export function chooseTarget(subject: Subject, options: CompressOptions, plugged: readonly Writer[] = []): Target {
  const { format = defaultFormat(subject, options), keep = [], palette } = options;
  const writer = writerOf(format, plugged);
  const { maxSide, animation: animates } = writer.encoder;
  if (Math.max(subject.width, subject.height) > maxSide) {
    const sizes = `at most ${maxSide} pixels a side, and this picture would be ${subject.width}x${subject.height}`;
    throw new PixmillError("too-large", `The ${format} format holds ${sizes}. Resize it, or choose another format.`);
  }
  const groups = keep.filter((name): name is ExifGroup => name !== "profile");
  const encoding: Encoding = {
    quality: options.quality ?? 80,
    effort: options.effort ?? 4,
    lossless: isLossless(format, subject, options),
    palette: palette === true ? 256 : palette || undefined,
    progressive: options.progressive,
    subsampling: options.subsampling ?? "4:2:0",
    animation: animates && options.animated !== false ? subject.animation : undefined,
    exif: groups.length ? keepExif(subject.exif, groups) : undefined,
    icc: keep.includes("profile") && !writer.encoder.srgbOnly ? subject.wideProfile : undefined,
  };
  return { ...writer, options, encoding };
}

/** Whether the user said how to encode, beyond the format. */
export function tunesEncoder({
  quality,
  effort,
  lossless,
  palette,
  progressive,
  subsampling,
}: CompressOptions): boolean {
  return [quality, effort, lossless, palette, progressive, subsampling].some((value) => value !== undefined);
}
