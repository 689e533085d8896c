// Turns rows of MCUs into the picture's strips.
import { type Picture, STRIP_ROWS } from "../../../image/picture.ts";
import type { Region } from "../../../image/shape.ts";
import { roundUp, SLACK } from "../../../wasm/arena.ts";
import type { Frame } from "../frame.ts";
import type { Blocks } from "./coefficients.ts";

/** The small transform writes two rows even of a block that has one. */
const SPARE_ROWS = 1;

/** The MCUs that a region touches: from `left` and `top`, and up to `right` and `bottom`. */
export function mcusOf({ mcu, columns, rows }: Frame, { left, top, width, height }: Region) {
  return {
    left: Math.max(0, Math.floor(left / mcu.width)),
    top: Math.max(0, Math.floor(top / mcu.height)),
    right: Math.min(columns, Math.ceil((left + width) / mcu.width)),
    bottom: Math.min(rows, Math.ceil((top + height) / mcu.height)),
  };
}

/** Gives the function that transforms one row of MCUs, and pushes a strip when it has one. Rows must come in order. */
export function stripWriter(picture: Picture, frame: Frame, components: readonly Blocks[], region: Region) {
  const { kernels, arena } = picture.workspace;
  const { left, top, right, bottom } = mcusOf(frame, region);
  const heights = components.map(({ down, size }) => down * size.height);
  const rowsPerStrip = Math.max(1, Math.floor(STRIP_ROWS / Math.max(...heights)));
  const buffers = components.map(({ across, size }, index) => {
    const stride = roundUp(frame.columns * across * size.width + SLACK, 16);
    return { stride, pointer: arena.allocate(stride * (rowsPerStrip * heights[index] + SPARE_ROWS)) };
  });

  return (row: number): Promise<void> | void => {
    if (row < top) return;
    const filled = (row - top) % rowsPerStrip;
    components.forEach(({ handle, across, down, size, pointer, step, lineStep, rowStep }, index) => {
      const { stride, pointer: strip } = buffers[index];
      for (let line = 0; line < down; line++) {
        const from = pointer + row * rowStep + line * lineStep + left * step;
        const to = strip + (filled * down + line) * size.height * stride + left * across * size.width;
        kernels.transformJpegBlocks(handle, from, step, right - left, to, stride);
      }
    });
    if (filled + 1 < rowsPerStrip && row + 1 < bottom) return;
    return picture.push(
      buffers.map(({ pointer, stride }, index) => {
        const top = (row - filled) * heights[index];
        return { pointer, stride, top, rows: Math.min((row + 1) * heights[index], picture.planes[index].height) - top };
      }),
    );
  };
}
