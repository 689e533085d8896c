// The way between pictures and pixels in the caller's memory.
import { integer, invalid } from "../errors/rules.ts";
import { dataView } from "./bytes.ts";
import { Picture, type Strip } from "./picture.ts";
import type { Pixels } from "./shape.ts";
import type { Workspace } from "./workspace.ts";

export function checkPixels({ data, width, height }: Pixels, name: string): Pixels {
  const length = integer(1)(width, `${name}.width`) * integer(1)(height, `${name}.height`) * 4;
  // `instanceof` fails on the arrays of another frame.
  const isBytes = /^Uint8(Clamped)?Array$/.test(data?.[Symbol.toStringTag]);
  if (!isBytes) invalid(`${name}.data`, "a Uint8Array or a Uint8ClampedArray", data);
  if (data.length !== length)
    invalid(`${name}.data.length`, `${length}, for ${width} x ${height} RGBA pixels`, data.length);
  return { data: new Uint8Array(data.buffer, data.byteOffset, length), width, height };
}

/** Streams RGBA pixels. Their `data` is not read until then. */
export function streamPixels(workspace: Workspace, pixels: Pixels, alpha: boolean) {
  const { width, height } = pixels;
  const { arena } = workspace;
  const picture = new Picture(workspace, { width, height, layout: "rgba", alpha, frames: 1 });
  const stripAt = picture.stripBuffer();
  const stride = width * 4;
  const load = (top: number): Strip => {
    const [{ pointer, rows }] = stripAt(top);
    arena.bytes(pointer, rows * stride).set(pixels.data.subarray(top * stride, (top + rows) * stride));
    return [{ pointer, stride, top, rows }];
  };
  return { picture, run: () => picture.pushFrame(load) };
}

/** Gathers every frame of an RGBA picture, one under another, in the array that it returns. */
export function gatherPixels(picture: Picture): Uint8Array<ArrayBuffer> {
  const { width, height, frames } = picture.shape;
  const { arena } = picture.workspace;
  arena.charge(width * height * frames * 4);
  const data = new Uint8Array(width * height * frames * 4);
  let offset = 0;
  picture.listen(([{ pointer, stride, rows }]) => {
    for (let row = 0; row < rows; row++, offset += width * 4) {
      data.set(arena.bytes(pointer + row * stride, width * 4), offset);
    }
  });
  return data;
}

export function isOpaque({ data }: Pixels): boolean {
  const view = dataView(data);
  const whole = data.length - (data.length % 16);
  for (let i = 0; i < whole; i += 16) {
    const common =
      view.getInt32(i, true) & view.getInt32(i + 4, true) & view.getInt32(i + 8, true) & view.getInt32(i + 12, true);
    if (common >> 24 !== -1) return false;
  }
  return data.subarray(whole).every((value, i) => i % 4 < 3 || value === 255);
}
