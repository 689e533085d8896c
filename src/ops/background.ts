import { fields, integer, invalid, number, optional, type Rule } from "../errors/rules.ts";
import { type Picture, rowOf } from "../image/picture.ts";
import type { Workspace } from "../image/workspace.ts";
import { hexOfName } from "./color-names.ts";

interface Channels {
  r: number;
  g: number;
  b: number;
  /** From 0 to 1. */
  alpha?: number;
}

/** A CSS colour name, `#rgb`, `#rgba`, `#rrggbb`, `#rrggbbaa`, `rgb(…)`, `rgba(…)`, or its channels. */
export type Color = string | Channels;

const level = integer(0, 255);
const checkChannels = fields<Channels>({ r: level, g: level, b: level, alpha: optional(number(0, 1)) });

const HEX = /^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/;
const FUNCTION = /^rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)(?:[\s,/]+(\d*\.?\d+)(%?))?\s*\)$/;

function channelsOf(color: unknown, name: string): Channels {
  if (typeof color !== "string") return checkChannels(color, name);
  const text = color.trim().toLowerCase();
  const hex = HEX.exec(text)?.[1] ?? hexOfName(text);
  if (hex) {
    const pairs = (hex.length > 4 ? hex : hex.replace(/./g, "$&$&")).match(/../g) ?? [];
    const [r, g, b, alpha = 255] = Array.from(pairs, (pair) => Number.parseInt(pair, 16));
    return { r, g, b, alpha: alpha / 255 };
  }
  const [, r, g, b, alpha = 1, percent] =
    FUNCTION.exec(text) ?? invalid(name, 'a colour, such as "white", "#fa0" or "rgb(255 170 0)"', color);
  return checkChannels({ r: +r, g: +g, b: +b, alpha: +alpha / (percent ? 100 : 1) }, name);
}

export const checkColor: Rule<Color> = (value, name) => {
  const channels = channelsOf(value, name);
  return typeof value === "string" ? value : channels;
};

export const isTranslucent = (color: Color): boolean => pixelOf(color) >>> 24 < 255;

/** The colour as a little-endian RGBA pixel. */
function pixelOf(color: Color): number {
  const { r, g, b, alpha = 1 } = channelsOf(color, "background");
  return r | (g << 8) | (b << 16) | (Math.round(alpha * 255) << 24);
}

/** Allocates one row of RGBA. */
export function rowOfColor({ arena }: Workspace, color: Color, width: number): number {
  const pointer = arena.allocate(width * 4);
  arena.view(Int32Array, pointer, width).fill(pixelOf(color));
  return pointer;
}

/** Lays a picture over a colour. A colour that is not opaque itself lies over white. */
export function flatten(picture: Picture, background: Color): Picture {
  if (!picture.shape.alpha) return picture;
  const { r, g, b, alpha = 1 } = channelsOf(background, "background");
  const overWhite = (value: number) => Math.round(value * alpha + 255 * (1 - alpha));
  const { workspace, shape } = picture;
  const lower = rowOfColor(workspace, { r: overWhite(r), g: overWhite(g), b: overWhite(b) }, shape.width);
  return picture.map({ alpha: false }, ([from], [to]) => {
    for (let row = 0; row < to.rows; row++) {
      workspace.kernels.blendOverOpaque(rowOf(to, row), rowOf(from, row), lower, shape.width);
    }
  });
}
