import type { Picture, Strip } from "../../../image/picture.ts";

/** Gives the function that describes a strip of a `ycc420` picture to the kernels. */
export function planesFor({ workspace: { kernels }, shape }: Picture): (strip: Strip) => number {
  const planes = kernels.vp8CreatePlanes(shape.width);
  return ([luma, blue, red]) => {
    kernels.vp8SetPlanes(
      planes,
      luma.rows,
      luma.pointer,
      luma.stride,
      blue.pointer,
      blue.stride,
      red.pointer,
      red.stride,
    );
    return planes;
  };
}
