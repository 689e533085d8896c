// Turns measurements into tags. docs/tags.md gives the reason for each threshold.
import type { Size } from "../../image/shape.ts";
import type { Observed } from "../operation.ts";
import type { Analysis } from "./analysis.ts";
import type { Swatch } from "./miniature.ts";
import { type ColorName, nameOf } from "./names.ts";

const SQUARE = 1.05;
const PANORAMA = 2.4;
const DARK = 0.25;
const BRIGHT = 0.75;
const LOW_CONTRAST = 1 / 3;
const VIVID = 0.6;
const BLURRY = 0.22;
const GRAPHIC = 0.25;
/** The share that a colour needs to be named, and the most that may have any colour in a monochrome picture. */
const [NAMED, STRAY] = [0.15, 0.002];
/** Warm or cool colours must cover this share, and this many times what the others do. */
const [TEMPERATURE, MAJORITY] = [0.4, 3];

const WARM: readonly ColorName[] = ["red", "orange", "yellow", "brown", "beige", "pink"];
const COOL: readonly ColorName[] = ["green", "teal", "blue", "purple"];

function shapeWords({ width, height }: Size): string[] {
  const ratio = Math.max(width / height, height / width);
  if (ratio <= SQUARE) return ["square"];
  if (width < height) return ["portrait"];
  return ratio >= PANORAMA ? ["landscape", "panorama"] : ["landscape"];
}

/** Far fainter than what has a colour's name, so that a dim or hazy photo is not monochrome. */
function isTinted({ red, green, blue }: Swatch): boolean {
  const most = Math.max(red, green, blue);
  return most - Math.min(red, green, blue) > 3 + 0.03 * most;
}

function colorWords(swatches: readonly Swatch[], colorfulness: number) {
  const shares = new Map<ColorName, number>();
  let tinted = 0;
  for (const swatch of swatches) {
    const name = nameOf(swatch);
    shares.set(name, (shares.get(name) ?? 0) + swatch.share);
    if (isTinted(swatch)) tinted += swatch.share;
  }
  const [warm, cool] = [WARM, COOL].map((names) => names.reduce((sum, name) => sum + (shares.get(name) ?? 0), 0));
  const named = [...shares].filter(([, share]) => share >= NAMED).sort((a, b) => b[1] - a[1]);
  return {
    monochrome: swatches.length > 0 && tinted <= STRAY,
    vivid: colorfulness >= VIVID,
    warm: warm >= TEMPERATURE && warm >= MAJORITY * cool,
    cool: cool >= TEMPERATURE && cool >= MAJORITY * warm,
    ...Object.fromEntries(named.map(([name]) => [name, true])),
  };
}

export interface Subject extends Observed {
  readonly swatches: readonly Swatch[];
  readonly transparent: boolean;
}

export function tagsOf(analysis: Analysis, subject: Subject): string[] {
  const { brightness, contrast, colorfulness, sharpness, flatness } = analysis;
  const { swatches, transparent, animated } = subject;
  const graphic = flatness >= GRAPHIC;
  const holds = {
    dark: swatches.length > 0 && brightness < DARK,
    bright: brightness > BRIGHT,
    // How something transparent stands out depends on what it is put on.
    "low-contrast": !transparent && contrast < LOW_CONTRAST,
    ...colorWords(swatches, colorfulness),
    // A blank picture has no edges to blur.
    blurry: contrast > 0 && sharpness < BLURRY,
    photo: !graphic,
    graphic,
    transparent,
    animated,
  };
  return [...shapeWords(subject), ...Object.entries(holds).flatMap(([word, isSo]) => (isSo ? [word] : []))];
}
