// Everything up to a file's first scan.
import { PixmillError } from "../../errors/pixmill-error.ts";
import { hasText } from "../../image/bytes.ts";
import type { Limits } from "../../image/limits.ts";
import type { Layout } from "../../image/shape.ts";
import type { Metadata } from "../codec.ts";
import { type Frame, isFrame, readFrame } from "./frame.ts";
import { MetadataReader } from "./metadata.ts";
import { readScan, type Scan } from "./scans.ts";
import { damaged, MARKER, type Segment, segmentsFrom } from "./segments.ts";
import { afterSegment, NO_TABLES } from "./tables.ts";

export interface JpegHeader {
  readonly bytes: Uint8Array;
  readonly frame: Frame;
  readonly layout: Layout;
  readonly metadata: Metadata;
  readonly firstScan: Scan;
}

/** The length of a JFIF segment that has no thumbnail. */
export const JFIF_BYTES = 14;
/** The length of an Adobe segment, whose last byte is 0 if the colours were coded as they are. */
export const ADOBE_BYTES = 12;

export const isJfif = ({ marker, body }: Segment): boolean =>
  marker === MARKER.APP0 && body.length >= JFIF_BYTES && hasText(body, 0, "JFIF\0");

export const isAdobe = ({ marker, body }: Segment): boolean =>
  marker === MARKER.APP14 && body.length >= ADOBE_BYTES && hasText(body, 0, "Adobe");

/** JPEG itself does not say what its components mean. These are the conventions that browsers follow. */
function layoutOf({ components }: Frame, jfif: boolean, adobeTransform?: number): Layout {
  if (components.length === 1) return "gray";
  if (components.length === 4) return adobeTransform ? "ycck" : "cmyk";
  if (jfif) return "ycc";
  if (adobeTransform !== undefined) return adobeTransform === 0 ? "rgb" : "ycc";
  return String.fromCharCode(...components.map(({ id }) => id)) === "RGB" ? "rgb" : "ycc";
}

export function readHeader(bytes: Uint8Array, limits: Limits): JpegHeader {
  const metadata = new MetadataReader();
  let tables = NO_TABLES;
  let frame: Frame | undefined;
  let jfif = false;
  let adobeTransform: number | undefined;
  for (const segment of segmentsFrom(bytes, 2)) {
    const { marker, body } = segment;
    if (marker === MARKER.EOI) throw damaged("it ends before any picture");
    if (marker === MARKER.SOS) {
      if (!frame) throw damaged("it has no frame header");
      const layout = layoutOf(frame, jfif, adobeTransform);
      return { bytes, frame, layout, metadata: metadata.finish(limits), firstScan: readScan(frame, tables, segment) };
    }
    if (isFrame(marker)) {
      if (frame) throw damaged("it has two frame headers");
      frame = readFrame(segment);
    }
    if (isAdobe(segment)) adobeTransform = body[ADOBE_BYTES - 1];
    jfif ||= isJfif(segment);
    tables = afterSegment(tables, segment);
    metadata.read(segment);
  }
  throw new PixmillError("truncated", "This JPEG is cut short before its picture starts. Get the whole file.");
}
