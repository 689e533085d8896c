import { concat } from "../../image/bytes.ts";
import type { Metadata } from "../codec.ts";
import { isFrame } from "./frame.ts";
import { ADOBE_BYTES, isAdobe, isJfif, JFIF_BYTES, type JpegHeader } from "./header.ts";
import { metadataSegments } from "./metadata.ts";
import { isOnlyScan } from "./scans.ts";
import { findSegment, MARKER, segment, segmentsFrom } from "./segments.ts";

const TABLES: number[] = [MARKER.DQT, MARKER.DHT, MARKER.DRI];

/** The file's own coded picture with this metadata, and with nothing else. */
export function repack({ bytes, frame, firstScan }: JpegHeader, metadata: Metadata): Uint8Array<ArrayBuffer> {
  // These two say what the components mean, so they stay, less JFIF's thumbnail.
  let jfif: ArrayLike<number>[] = [];
  let adobe: ArrayLike<number>[] = [];
  const picture = [];
  for (const found of segmentsFrom(bytes, 2)) {
    const { marker, start, end, body } = found;
    if (marker === MARKER.SOS) {
      picture.push(bytes.subarray(start, findSegment(bytes, end)));
      if (isOnlyScan(frame, firstScan)) break;
    }
    if (TABLES.includes(marker)) picture.push(bytes.subarray(start, end));
    if (start >= firstScan.offset) {
      if (isFrame(marker)) break;
      continue;
    }
    if (isFrame(marker)) picture.push(bytes.subarray(start, end));
    if (isJfif(found)) jfif = segment(marker, body.subarray(0, JFIF_BYTES - 2), [0, 0]);
    if (isAdobe(found)) adobe = segment(marker, body.subarray(0, ADOBE_BYTES));
  }
  return concat([[0xff, MARKER.SOI], ...jfif, metadataSegments(metadata), ...adobe, ...picture, [0xff, MARKER.EOI]]);
}
