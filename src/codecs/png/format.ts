// How a PNG stores its pixels (PNG, 11.2).

export const GRAY = 0;
export const RGB = 2;
export const INDEXED = 3;
export const GRAY_ALPHA = 4;
export const RGBA = 6;

export const COLOR_TYPES: Readonly<Record<number, { channels: number; depths: readonly number[] }>> = {
  [GRAY]: { channels: 1, depths: [1, 2, 4, 8, 16] },
  [RGB]: { channels: 3, depths: [8, 16] },
  [INDEXED]: { channels: 1, depths: [1, 2, 4, 8] },
  [GRAY_ALPHA]: { channels: 2, depths: [8, 16] },
  [RGBA]: { channels: 4, depths: [8, 16] },
};

export interface Format {
  readonly colorType: number;
  /** Bits in a sample. */
  readonly depth: number;
  /** The data of the PLTE and tRNS chunks. */
  readonly palette?: Uint8Array;
  readonly transparency?: Uint8Array;
}

const pixelBits = ({ colorType, depth }: Format) => COLOR_TYPES[colorType].channels * depth;

/** How far back a filter looks for the byte to the left. */
export const pixelBytes = (format: Format): number => Math.ceil(pixelBits(format) / 8);

/** Without the byte that names the row's filter. */
export const rowBytes = (format: Format, width: number): number => Math.ceil((width * pixelBits(format)) / 8);

export function hasAlpha({ colorType, transparency }: Format): boolean {
  if (colorType === INDEXED) return transparency?.some((alpha) => alpha < 255) ?? false;
  return colorType === GRAY_ALPHA || colorType === RGBA || transparency !== undefined;
}
