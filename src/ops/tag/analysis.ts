import type { PaletteColor } from "./palette.ts";

/** What `tag` measures. Each number is from 0 to 1. */
export interface Analysis {
  /** Up to six main colours, largest share first. */
  palette: PaletteColor[];
  /** Mean luma, of all that is not transparent. */
  brightness: number;
  /** From the darkest tones to the lightest. */
  contrast: number;
  colorfulness: number;
  /** How crisp the sharpest edges are, with the picture at most 512 pixels a side. */
  sharpness: number;
  /** How much of what lies beside edges is flat colour, as in a drawing, and not shading, as in a photo. */
  flatness: number;
  /** A ThumbHash, in base64. */
  thumbhash: string;
  /** A tiny copy as a data URL, to stretch while the picture loads. */
  placeholder: string;
  /** A perceptual hash, to compare with `hashDistance`. */
  hash: string;
}
