import { toLayout } from "../layout.ts";
import { type Band, type Picture, rowOf } from "../picture.ts";
import type { Layout } from "../shape.ts";
import { createConverter, type RowConverter } from "./converter.ts";
import type { Profile, Space } from "./parse.ts";
import { assumedPress } from "./press.ts";
import type { Stage } from "./stages.ts";

/** The profiles that browsers accept on each kind of picture. */
const FITTING: Record<Layout, readonly Space[]> = {
  rgba: ["rgb"],
  gray: ["rgb", "gray"],
  ycc: ["rgb"],
  ycc420: ["rgb"],
  rgb: ["rgb"],
  cmyk: ["cmyk"],
  ycck: ["cmyk"],
};

/** Whether a profile is whole, and describes the kind of colour that a picture in this layout has. */
export function fits(profile: Profile, layout: Layout): boolean {
  return profile.space !== undefined && FITTING[layout].includes(profile.space);
}

function convertColors(source: Picture, convert: RowConverter, blackAt = (_row: number) => 0): Picture {
  return toLayout(source, "rgba").map({}, ([from], [to]) => {
    for (let row = 0; row < from.rows; row++) convert(rowOf(to, row), rowOf(from, row), blackAt(row));
  });
}

/** The first three planes are interleaved as if they were RGB or YCbCr, while the black one waits. */
function convertInks(source: Picture, stages: readonly Stage[]): Picture {
  const isCoded = source.shape.layout === "ycck";
  const colors = source.derive({ layout: isCoded ? "ycc" : "rgb" });
  let black: Band;
  source.listen((strip) => {
    black = strip[3];
    return colors.push(strip.slice(0, 3));
  });
  // Adobe stores inks inverted, but codes as YCbCr the first three as they are.
  const convert = createConverter(source.workspace, stages, source.shape.width, isCoded ? [3] : [0, 1, 2, 3]);
  return convertColors(colors, convert, (row) => rowOf(black, row));
}

/** Grey stays grey, through a table that is made by converting each level once. */
function convertGrays(source: Picture, stages: readonly Stage[]): Picture {
  const { arena, kernels } = source.workspace;
  const ramp = arena.copyOf(Uint32Array.from({ length: 256 }, (_, level) => level * 0x010101));
  createConverter(source.workspace, stages, 256)(ramp, ramp, 0);
  return source.map({}, ([from], [to]) => {
    for (let row = 0; row < from.rows; row++)
      kernels.mapGrays(rowOf(to, row), rowOf(from, row), source.shape.width, ramp);
  });
}

/**
 * A regular picture in sRGB: `rgba`, or `gray` if it was, or the same picture if there is nothing to do.
 * A profile that is damaged or does not fit is ignored, as in browsers, with a warning.
 */
export function toSrgb(picture: Picture, profile: Profile | undefined): Picture {
  const { layout, fromGray } = picture.shape;
  const usable = profile && fits(profile, fromGray ? "gray" : layout) ? profile : undefined;
  if (profile && !usable) {
    const fault = profile.space ? `is for ${profile.space.toUpperCase()}, which this picture is not` : "cannot be read";
    picture.workspace.warn(`The colour profile ${fault}, so it was ignored. Colours may be off.`);
  }
  if (layout === "cmyk" || layout === "ycck") return convertInks(picture, usable?.stages ?? assumedPress());
  if (!usable || usable.isSrgb) return picture;
  if (layout === "gray") return convertGrays(picture, usable.stages);
  return convertColors(picture, createConverter(picture.workspace, usable.stages, picture.shape.width));
}
