export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Region extends Size {
  readonly left: number;
  readonly top: number;
}

export const wholeOf = ({ width, height }: Size): Region => ({ left: 0, top: 0, width, height });

/** Pixels in the caller's memory: 8-bit RGBA, with colour not multiplied by alpha. `ImageData` is one. */
export interface Pixels extends Size {
  readonly data: Uint8Array | Uint8ClampedArray;
}

/**
 * How a picture's 8-bit samples are arranged. `rgba` is one interleaved plane, with colour not multiplied by alpha;
 * the others have a plane a channel. YCbCr is JPEG's: BT.601, full range, with chroma centred on the pixels that it
 * covers. In `cmyk`, 255 is no ink, as Adobe stores it; `ycck` is that with its first three planes coded as Adobe does.
 */
export type Layout = "rgba" | "gray" | "ycc" | "ycc420" | "rgb" | "cmyk" | "ycck";

export const isYcc = (layout: Layout): boolean => layout === "ycc" || layout === "ycc420";

/** A plane's samples for each pixel of the picture: 0.5 each way for 4:2:0 chroma. */
export interface Density {
  readonly x: number;
  readonly y: number;
}

export interface Shape extends Size {
  readonly layout: Layout;
  /** Whether any pixel may be less than opaque. Only `rgba` can be; when this is false, its alpha is 255. */
  readonly alpha: boolean;
  readonly frames: number;
  /** Set by a decoder that gives a grey file as `rgba`, so that a profile for grey still fits it. */
  readonly fromGray?: boolean;
  /**
   * Set by a decoder that gives its planes at sizes of its own, in strips of any height, and perhaps only those that
   * were asked for. The picture keeps its full size, so geometry stays exact. Only `resample` reads such a picture.
   */
  readonly densities?: readonly Density[];
}

export interface PlaneShape extends Size {
  readonly density: Density;
  readonly bytesPerSample: number;
}

const FULL: Density = { x: 1, y: 1 };
const HALF: Density = { x: 0.5, y: 0.5 };

const DENSITIES: Record<Layout, readonly Density[]> = {
  rgba: [FULL],
  gray: [FULL],
  ycc: [FULL, FULL, FULL],
  ycc420: [FULL, HALF, HALF],
  rgb: [FULL, FULL, FULL],
  cmyk: [FULL, FULL, FULL, FULL],
  ycck: [FULL, FULL, FULL, FULL],
};

/** Densities such as a third are not exact in binary, and must not round a whole number up. */
const samples = (pixels: number, density: number) => Math.ceil(pixels * density - 1e-7);

export function planesOf({ width, height, layout, densities = DENSITIES[layout] }: Shape): PlaneShape[] {
  return densities.map((density) => ({
    width: samples(width, density.x),
    height: samples(height, density.y),
    density,
    bytesPerSample: layout === "rgba" ? 4 : 1,
  }));
}
