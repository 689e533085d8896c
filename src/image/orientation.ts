import type { Band, Picture } from "./picture.ts";
import type { Region, Size } from "./shape.ts";

/** Any mix of quarter turns and flips: rows and columns change places or not, and then each axis is mirrored or not. */
export interface Orientation {
  readonly transposed: boolean;
  readonly x: boolean;
  readonly y: boolean;
}

const orientation = (transposed: number, x: number, y: number) => ({ transposed: !!transposed, x: !!x, y: !!y });

export const UPRIGHT = orientation(0, 0, 0);
export const MIRRORED_X = orientation(0, 1, 0);
export const MIRRORED_Y = orientation(0, 0, 1);
/** Clockwise, by 0 to 3 quarters. */
export const TURNS = [UPRIGHT, orientation(1, 1, 0), orientation(0, 1, 1), orientation(1, 0, 1)];

const BY_EXIF = [
  UPRIGHT,
  MIRRORED_X,
  TURNS[2],
  MIRRORED_Y,
  orientation(1, 0, 0),
  TURNS[1],
  orientation(1, 1, 1),
  TURNS[3],
];

/** What sets upright a picture with this EXIF orientation. */
export const fromExif = (tag: number): Orientation => BY_EXIF[tag - 1];

export const toExif = ({ transposed, x, y }: Orientation): number =>
  1 + BY_EXIF.findIndex((each) => each.transposed === transposed && each.x === x && each.y === y);

export const isUpright = ({ transposed, x, y }: Orientation): boolean => !transposed && !x && !y;

/** Which of the axes that a picture has beforehand end up mirrored. */
export const mirroredAxes = ({ transposed, x, y }: Orientation) => (transposed ? { x: y, y: x } : { x, y });

export function compose(first: Orientation, second: Orientation): Orientation {
  const carried = mirroredAxes({ ...first, transposed: second.transposed });
  return { transposed: first.transposed !== second.transposed, x: carried.x !== second.x, y: carried.y !== second.y };
}

export function orientSize({ width, height }: Size, { transposed }: Orientation): Size {
  return transposed ? { width: height, height: width } : { width, height };
}

/** Where a region of the oriented picture, whose size is `shown`, lay beforehand. */
export function unorientRegion(region: Region, shown: Size, orientation: Orientation): Region {
  const left = orientation.x ? shown.width - region.left - region.width : region.left;
  const top = orientation.y ? shown.height - region.top - region.height : region.top;
  return { ...(orientation.transposed ? { left: top, top: left } : { left, top }), ...orientSize(region, orientation) };
}

/** The same rows, from the last to the first. */
const upward = (band: Band): Band => ({
  ...band,
  pointer: band.pointer + (band.rows - 1) * band.stride,
  stride: -band.stride,
});

/** Turns and flips a picture. All but a mirror from left to right hold a whole frame. */
export function orient(source: Picture, orientation: Orientation): Picture {
  if (isUpright(orientation)) return source;
  const { kernels } = source.workspace;
  const copyBand = (to: Band, from: Band, plane: number) => {
    const { width, bytesPerSample } = source.planes[plane];
    const rectangle = [to.pointer, to.stride, from.pointer, from.stride, width * bytesPerSample, to.rows] as const;
    if (orientation.x) kernels.mirrorRows(...rectangle, bytesPerSample);
    else kernels.copyRows(...rectangle);
  };
  if (!orientation.transposed && !orientation.y) {
    return source.map({}, (from, to) => {
      for (const [plane, band] of to.entries()) copyBand(band, from[plane], plane);
    });
  }

  const output = source.derive(orientSize(source.shape, orientation));
  const stripAt = output.stripBuffer();
  const fillBand = (to: Band, whole: Band, plane: number) => {
    const { width, height, bytesPerSample } = output.planes[plane];
    const first = orientation.y ? height - to.top - to.rows : to.top;
    const target = orientation.y ? upward(to) : to;
    if (!orientation.transposed)
      return copyBand(target, { ...whole, pointer: whole.pointer + first * whole.stride }, plane);
    const { pointer, stride } = orientation.x ? upward(whole) : whole;
    const columns = pointer + first * bytesPerSample;
    kernels.transposeRows(target.pointer, target.stride, columns, stride, width, to.rows, bytesPerSample);
  };
  source.holdFrames((frame) =>
    output.pushFrame((top) => {
      const strip = stripAt(top);
      for (const [plane, band] of strip.entries()) fillBand(band, frame[plane], plane);
      return strip;
    }),
  );
  return output;
}
