import { Picture, STRIP_ROWS } from "../../../image/picture.ts";
import type { Workspace } from "../../../image/workspace.ts";
import type { Decoding } from "../../codec.ts";
import { LOSSLESS_HEADER_BYTES, readLosslessHeader } from "./header.ts";
import { LosslessReader } from "./reader.ts";

const OPAQUE = 0xff000000;

/** Decodes the data of a "VP8L" chunk as RGBA. */
export function decodeLossless(workspace: Workspace, payload: Uint8Array): Decoding {
  const { kernels } = workspace;
  const header = readLosslessHeader(payload);
  const { width, height, alpha } = header;
  const reader = new LosslessReader(workspace, payload.subarray(LOSSLESS_HEADER_BYTES), header);
  const picture = new Picture(workspace, { ...header, layout: "rgba", frames: 1 });
  const stripAt = picture.stripBuffer();
  // Browsers believe a header that says there is no alpha.
  const leastAlpha = alpha ? 0 : OPAQUE;

  async function run(): Promise<void> {
    for (let top = 0; top < height; top += STRIP_ROWS) {
      const strip = stripAt(top);
      const [{ pointer, stride, rows }] = strip;
      const read = await reader.read(top, rows);
      kernels.swapRedAndBlue(pointer, stride, read.pointer, width * 4, width, read.rows, leastAlpha);
      kernels.fillPixelRows(pointer + read.rows * stride, stride, leastAlpha, width, rows - read.rows);
      await picture.push(strip);
    }
  }
  return { picture, run };
}
