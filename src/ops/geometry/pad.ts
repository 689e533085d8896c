import { type Picture, STRIP_ROWS } from "../../image/picture.ts";
import type { Size } from "../../image/shape.ts";
import { type Color, isTranslucent, rowOfColor } from "../background.ts";
import { type Position, place } from "./position.ts";

/** Sets an RGBA picture in a larger frame of one colour. */
export function pad(source: Picture, size: Size, position: Position, background: Color): Picture {
  const { kernels } = source.workspace;
  const output = source.derive({ ...size, alpha: source.shape.alpha || isTranslucent(background) });
  const corner = place(source.shape, size, position);
  const [left, top] = [Math.floor(corner.left), Math.floor(corner.top)];
  const blankRow = rowOfColor(source.workspace, background, size.width);
  const stripAt = output.stripBuffer();

  /** Writes output rows from `y` up to `end`, with the source's rows in them if a pointer is given. */
  async function write(y: number, end: number, pointer = 0, stride = 0) {
    for (let next = y; next < end;) {
      const row = next % STRIP_ROWS;
      const strip = stripAt(next - row);
      const [band] = strip;
      const rows = Math.min(band.rows - row, end - next);
      const to = band.pointer + row * band.stride;
      kernels.copyRows(to, band.stride, blankRow, 0, size.width * 4, rows);
      const from = pointer + (next - y) * stride;
      if (pointer) kernels.copyRows(to + left * 4, band.stride, from, stride, source.shape.width * 4, rows);
      next += rows;
      if (row + rows === band.rows) await output.push(strip);
    }
  }

  source.listen(async (strip) => {
    const [band] = strip;
    const end = top + band.top + band.rows;
    if (band.top === 0) await write(0, top);
    await write(top + band.top, end, band.pointer, band.stride);
    if (source.endsFrame(strip)) await write(end, size.height);
  });
  return output;
}
