import {
  MAX_MACROBLOCK_BYTES,
  ROW_CUT_SHORT,
  ROW_NEEDS_INPUT,
} from "../../../../assembly/codecs/webp/lossy/constants.ts";
import { toLayout } from "../../../image/layout.ts";
import { Picture, rowOf, STRIP_ROWS } from "../../../image/picture.ts";
import { reportDamage, type Workspace } from "../../../image/workspace.ts";
import type { Decoding } from "../../codec.ts";
import { cutShort, damaged, macroblocksIn, readFrameTag, TAG_BYTES } from "./frame-tag.ts";
import { planesFor } from "./planes.ts";

const WINDOW_BYTES = 2 ** 17;
const PARTITION_SIZE_BYTES = 3;

/** A boolean reader over some bytes, which are copied into the arena a window at a time. */
function openPartition({ arena, kernels }: Workspace, bytes: Uint8Array, windowBytes: number) {
  const reader = kernels.vp8CreateReader();
  const capacity = Math.min(bytes.length, windowBytes) + MAX_MACROBLOCK_BYTES;
  const window = arena.allocate(capacity);
  let end = 0;
  const refill = () => {
    const start = end - kernels.vp8Unread(reader);
    end = Math.min(start + windowBytes, bytes.length);
    arena
      .bytes(window, capacity)
      .fill(0, end - start)
      .set(bytes.subarray(start, end));
    kernels.vp8Feed(reader, window, end - start, end < bytes.length);
  };
  refill();
  return { reader, refill };
}

/** Section 9.5: the size of each token partition but the last, then the partitions. Any may be cut short. */
function splitPartitions(bytes: Uint8Array, count: number): Uint8Array[] {
  let start = (count - 1) * PARTITION_SIZE_BYTES;
  if (start > bytes.length) throw cutShort();
  return Array.from({ length: count }, (_, index) => {
    const [low, middle, high] = bytes.subarray(index * PARTITION_SIZE_BYTES);
    const size = index < count - 1 ? low | (middle << 8) | (high << 16) : bytes.length;
    start += size;
    return bytes.subarray(start - size, start);
  });
}

/** The colours of planes that are still in studio range. */
function studioToRgba(planes: Picture): Picture {
  const { kernels } = planes.workspace;
  return toLayout(planes, "ycc").map({ layout: "rgba" }, ([luma, blue, red], [to]) => {
    for (let row = 0; row < to.rows; row++) {
      kernels.vp8ToRgba(rowOf(to, row), rowOf(luma, row), rowOf(blue, row), rowOf(red, row), planes.shape.width);
    }
  });
}

/**
 * Decodes the payload of a "VP8 " chunk. Full-range `ycc420` cannot hold samples that overshoot VP8's range, which
 * can tint the pixels beside hard edges, so whoever will need RGBA should ask for it here.
 */
export function decodeLossy(workspace: Workspace, payload: Uint8Array, layout: "ycc420" | "rgba" = "ycc420"): Decoding {
  const { kernels } = workspace;
  const { width, height, firstPartitionBytes } = readFrameTag(payload);
  const tokensStart = TAG_BYTES + firstPartitionBytes;
  if (tokensStart > payload.length) throw cutShort();
  const modes = openPartition(workspace, payload.subarray(TAG_BYTES, tokensStart), firstPartitionBytes);
  const decoder = kernels.vp8CreateDecoder(modes.reader, macroblocksIn(width));
  if (!decoder) throw damaged("its frame header is incomplete");
  const partitions = splitPartitions(payload.subarray(tokensStart), kernels.vp8Partitions(decoder)).map((bytes) =>
    openPartition(workspace, bytes, WINDOW_BYTES),
  );
  const picture = new Picture(workspace, { width, height, layout: "ycc420", alpha: false, frames: 1 });
  const stripAt = picture.stripBuffer();
  const planesOf = planesFor(picture);
  let isWhole = true;

  function decodeRow(row: number): void {
    if (isWhole) {
      const { reader, refill } = partitions[row % partitions.length];
      let status = kernels.vp8DecodeRow(decoder, reader);
      for (; status === ROW_NEEDS_INPUT; status = kernels.vp8DecodeRow(decoder, reader)) refill();
      if (status !== ROW_CUT_SHORT) return;
      reportDamage(workspace, "truncated", `This WebP's data ends at row ${row * STRIP_ROWS} of ${height}.`);
      isWhole = false;
    }
    kernels.vp8BlankRow(decoder, row);
  }

  function finishStrip(top: number) {
    const row = top / STRIP_ROWS;
    if (row === 0) decodeRow(0);
    if (top + STRIP_ROWS < height) decodeRow(row + 1);
    const strip = stripAt(top);
    kernels.vp8WriteRow(decoder, row, planesOf(strip), layout === "ycc420");
    return strip;
  }

  return { picture: layout === "rgba" ? studioToRgba(picture) : picture, run: () => picture.pushFrame(finishStrip) };
}
