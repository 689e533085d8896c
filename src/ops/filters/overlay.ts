import { boolean, fields, integer, number, optional } from "../../errors/rules.ts";
import { type Band, type Picture, rowOf } from "../../image/picture.ts";
import { streamPixels } from "../../image/pixels.ts";
import { resampleWhole } from "../../image/resample/index.ts";
import type { Pixels, Size } from "../../image/shape.ts";
import type { Workspace } from "../../image/workspace.ts";
import { type Position, place, positionOr } from "../geometry/position.ts";
import type { Operation } from "../operation.ts";
import { checkImage, pixelsOf, type StoredImage } from "./overlay-image.ts";

export interface OverlayOptions {
  /** The default is `center`. */
  position?: Position;
  /** Pixels kept clear of the picture's edges, and between tiles. The default is 0. */
  margin?: number;
  /** From 0 to 1, the default. */
  opacity?: number;
  /** Its width, as a share of the picture's. By default it keeps its own size. It is never larger than fits. */
  scale?: number;
  /** Whether it repeats over the whole picture. */
  tile?: boolean;
}

type Settings = OverlayOptions & { image: StoredImage };

/** The mark at its size and opacity, as one band. */
async function prepare(workspace: Workspace, pixels: Pixels, size: Size, opacity: number): Promise<Band> {
  const { picture, run } = streamPixels(workspace, pixels, true);
  let mark!: Band;
  resampleWhole(picture, size, "lanczos3").holdFrames(([band]) => {
    mark = band;
  });
  await run();
  workspace.kernels.fadePixels(mark.pointer, (mark.stride * mark.rows) / 4, Math.round(opacity * 255));
  return mark;
}

/** Where the mark starts along one axis: once, or at every `period` that shows. */
function startsOf(start: number, period: number, length: number, tile: boolean): number[] {
  if (!tile) return [start];
  const first = (start % period) - period;
  return Array.from({ length: Math.ceil((length - first) / period) }, (_, index) => first + index * period);
}

async function layOver(source: Picture, pixels: Pixels, settings: Settings): Promise<Picture> {
  const { position = "center", opacity = 1, scale, tile = false } = settings;
  const { kernels } = source.workspace;
  const { width, height, alpha } = source.shape;
  // On a small picture, the margins give way before the mark does.
  const margin = Math.min(settings.margin ?? 0, Math.floor(Math.min(width, height) / 4));
  const room = { width: width - 2 * margin, height: height - 2 * margin };
  const wanted = scale === undefined ? 1 : (scale * width) / pixels.width;
  const factor = Math.min(wanted, room.width / pixels.width, room.height / pixels.height);
  const [markWidth, markHeight] = [pixels.width, pixels.height].map((side) => Math.max(1, Math.round(side * factor)));
  const size = { width: markWidth, height: markHeight };
  const mark = await prepare(source.workspace, pixels, size, opacity);

  const corner = place(size, room, position);
  const top = margin + Math.floor(corner.top);
  const period = markHeight + margin;
  const spans = startsOf(margin + Math.floor(corner.left), markWidth + margin, width, tile)
    .map((left) => ({ x: Math.max(left, 0), skipped: Math.max(-left, 0), end: Math.min(left + markWidth, width) }))
    .filter(({ x, end }) => x < end);

  return source.map({}, (from, to) => {
    source.copy(to, from);
    const [band] = to;
    for (let row = 0; row < band.rows; row++) {
      const y = band.top + row - top;
      const markRow = tile ? ((y % period) + period) % period : y;
      if (markRow < 0 || markRow >= markHeight) continue;
      for (const { x, skipped, end } of spans) {
        const [lower, upper] = [rowOf(band, row) + x * 4, rowOf(mark, markRow) + skipped * 4];
        if (alpha) kernels.blendRows(lower, 0, upper, 0, end - x, 1);
        else kernels.blendOverOpaque(lower, upper, lower, end - x);
      }
    }
  });
}

export const overlay: Operation<Settings> = {
  check: fields<Settings>({
    image: checkImage,
    position: optional(positionOr()),
    margin: optional(integer(0)),
    opacity: optional(number(0, 1)),
    scale: optional(number(0.001, 1)),
    tile: optional(boolean),
  }),
  filter: async (picture, settings, { toRgba, decode }) =>
    layOver(toRgba(picture), await pixelsOf(settings.image, decode), settings),
};
