import {
  MAX_MACROBLOCK_BYTES,
  MAX_MACROBLOCK_TOKEN_BYTES,
  MAX_MODE_BYTES,
} from "../../../../assembly/codecs/webp/lossy/constants.ts";
import { concat } from "../../../image/bytes.ts";
import { type Picture, STRIP_ROWS } from "../../../image/picture.ts";
import type { Encoding } from "../../codec.ts";
import { macroblocksIn, writeFrameTag } from "./frame-tag.ts";
import { PartitionWriter } from "./partition-writer.ts";
import { planesFor } from "./planes.ts";
import { searchFor, stepFor } from "./settings.ts";

const CHUNK_BYTES = 2 ** 16;
/** With this many chunks of tokens the probabilities are fixed, and later tokens are written as they come. */
const MAX_CHUNKS = 256;
/** A token of two bytes is up to nine decisions, of under a byte each. */
const MAX_OUTPUT_PER_HELD_BYTE = 4.5;
/** Up to this many macroblocks are looked at before any is coded, so that bits go where this picture needs them. */
const LOOKAHEAD = 2 ** 15;

/** Listens to one frame of `ycc420`. The function that it returns gives the payload of a "VP8 " chunk. */
export function encodeLossy(
  picture: Picture,
  { quality, effort }: Pick<Encoding, "quality" | "effort">,
): () => Promise<Uint8Array<ArrayBuffer>> {
  const { workspace, shape } = picture;
  const { arena, kernels } = workspace;
  const columns = macroblocksIn(shape.width);
  const rows = macroblocksIn(shape.height);
  const rowsAhead = Math.min(rows, Math.floor(LOOKAHEAD / columns));
  const encoder = kernels.vp8CreateEncoder(columns, rows, rowsAhead, stepFor(quality), ...searchFor(effort));
  const planesOf = planesFor(picture);
  const chunkBytes = Math.min(CHUNK_BYTES, columns * rows * MAX_MACROBLOCK_TOKEN_BYTES);
  const tokens = new PartitionWriter(workspace, chunkBytes * MAX_OUTPUT_PER_HELD_BYTE);
  const modes = new PartitionWriter(workspace, MAX_MACROBLOCK_BYTES + columns * MAX_MODE_BYTES);
  const createChunk = () => {
    const start = arena.allocate(chunkBytes);
    return { start, end: start };
  };
  let chunk = createChunk();
  const held = [chunk];
  let isStreaming = false;

  async function writeHeld(): Promise<void> {
    for (const { start, end } of held.splice(0)) {
      kernels.vp8WriteTokens(encoder, tokens.pointer, start, end);
      tokens.drain();
      await workspace.worked(end - start);
    }
  }

  async function nextChunk(): Promise<void> {
    isStreaming ||= held.length === MAX_CHUNKS;
    if (isStreaming) await writeHeld();
    chunk = isStreaming ? { start: chunk.start, end: chunk.start } : createChunk();
    held.push(chunk);
  }

  async function encodeRow(): Promise<void> {
    for (;;) {
      const isDone = kernels.vp8EncodeRow(encoder, chunk.end, chunk.start + chunkBytes);
      chunk.end = kernels.vp8HeldEnd(encoder);
      if (isDone) return workspace.worked(shape.width * STRIP_ROWS);
      await workspace.worked(chunkBytes);
      await nextChunk();
    }
  }

  picture.listen(async (strip) => {
    if (strip[0].top >= rowsAhead * STRIP_ROWS) await encodeRow();
    kernels.vp8ReadRow(encoder, planesOf(strip));
  });

  return async () => {
    for (let row = 0; row < rowsAhead; row++) await encodeRow();
    await writeHeld();
    kernels.vp8WriteHeader(encoder, modes.pointer);
    for (let row = 0; row < rows; row++) {
      kernels.vp8WriteModes(encoder, modes.pointer);
      modes.drain();
      await workspace.worked(shape.width);
    }
    const first = concat(modes.finish());
    return concat([writeFrameTag({ ...shape, firstPartitionBytes: first.length }), first, ...tokens.finish()]);
  };
}
