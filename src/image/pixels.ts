// The way between pictures and pixels in the caller's memory.
import { integer, invalid } from "../errors/rules.ts";
import { dataView } from "./bytes.ts";
import { Picture, type Strip } from "./picture.ts";
import { type Pixels, type Region, type Shape, wholeOf } from "./shape.ts";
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

/** Streams RGBA pixels. Their `data` is not read until then, and only in the strips that `region` meets. */
export function streamPixels(
  workspace: Workspace,
  pixels: Pixels & Pick<Shape, "fromGray">,
  alpha: boolean,
  region = wholeOf(pixels),
) {
  const { width, height, fromGray } = pixels;
  const { arena } = workspace;
  const picture = new Picture(workspace, { width, height, layout: "rgba", alpha, fromGray, frames: 1 });
  const stripAt = picture.stripBuffer();
  const stride = width * 4;
  const load = (top: number): Strip => {
    const [{ pointer, rows }] = stripAt(top);
    if (top + rows > region.top && top < region.top + region.height) {
      arena.bytes(pointer, rows * stride).set(pixels.data.subarray(top * stride, (top + rows) * stride));
    }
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

export function isOpaque(pixels: Pixels, { left, top, width, height }: Region = wholeOf(pixels)): boolean {
  const view = dataView(pixels.data);
  for (let y = top; y < top + height; y++) {
    if (!isRowOpaque(view, (y * pixels.width + left) * 4, width)) return false;
  }
  return true;
}

function isRowOpaque(view: DataView, at: number, width: number): boolean {
  const end = at + width * 4;
  let common = -1;
  for (; at + 16 <= end; at += 16) {
    common &= view.getInt32(at, true) & view.getInt32(at + 4, true);
    common &= view.getInt32(at + 8, true) & view.getInt32(at + 12, true);
  }
  for (; at < end; at += 4) common &= view.getInt32(at, true);
  return common >> 24 === -1;
}
