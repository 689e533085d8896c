// The "ALPH" chunk (RFC 9649, 2.7.1.2): one byte that says how, then a plane, plain or as a lossless stream's green.
import { type Picture, STRIP_ROWS } from "../../image/picture.ts";
import { reportDamage } from "../../image/workspace.ts";
import { LosslessReader } from "./lossless/reader.ts";

export const PLAIN_ALPHA = 0;
export const LOSSLESS_ALPHA = 1;

/** Gives an opaque RGBA picture the alpha that is coded in `payload`. What a damaged one lacks is transparent. */
export function withAlpha(source: Picture, payload: Uint8Array): Picture {
  const { workspace, shape } = source;
  const { arena, kernels } = workspace;
  const { width } = shape;
  const method = payload[0] & 3;
  const filter = (payload[0] >> 2) & 3;
  const data = payload.subarray(1);
  const reader = method === LOSSLESS_ALPHA ? new LosslessReader(workspace, data, shape) : undefined;
  if (!reader && (method !== PLAIN_ALPHA || data.length < width * shape.height)) {
    reportDamage(workspace, "corrupt", "This WebP's alpha is damaged.");
  }
  // With a row before it, for the filters.
  const plane = arena.allocate(width * (1 + STRIP_ROWS)) + width;
  const output = source.derive({ alpha: true });
  const stripAt = output.stripBuffer();

  /** Returns how many of the bytes there were. */
  async function load(top: number, rows: number): Promise<number> {
    if (reader) {
      const read = await reader.read(top, rows);
      kernels.extractGreen(plane, read.pointer, read.rows * width);
      return read.rows * width;
    }
    const bytes = data.subarray(top * width, (top + rows) * width);
    arena.bytes(plane, bytes.length).set(bytes);
    return bytes.length;
  }

  source.listen(async ([{ pointer, stride, top, rows }]) => {
    const loaded = await load(top, rows);
    if (filter) kernels.unfilterAlpha(plane, width, top, rows, filter);
    arena.bytes(plane, rows * width).fill(0, loaded);
    const strip = stripAt(top);
    kernels.mergeAlpha(strip[0].pointer, strip[0].stride, pointer, stride, plane, width, rows);
    await output.push(strip);
  });
  return output;
}
