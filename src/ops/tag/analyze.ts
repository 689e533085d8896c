import { base64 } from "@scure/base";
import { toLayout } from "../../image/layout.ts";
import type { Picture } from "../../image/picture.ts";
import { gatherPixels } from "../../image/pixels.ts";
import { resampleWhole } from "../../image/resample/index.ts";
import { isYcc, type Size } from "../../image/shape.ts";
import { flatten } from "../background.ts";
import { encode } from "../compress/encode.ts";
import { chooseTarget } from "../compress/target.ts";
import type { Findings, Observed } from "../operation.ts";
import type { Analysis } from "./analysis.ts";
import { clusterOf, colorfulnessOf, lumaOf } from "./colors.ts";
import { measureDetail, SMALLEST } from "./detail.ts";
import { hashOf } from "./hash.ts";
import { MINIATURE, measureMiniature } from "./miniature.ts";
import { paletteOf } from "./palette.ts";
import { thumbHashOf } from "./thumbhash.ts";
import { tagsOf } from "./words.ts";

/** Detail is always measured at this size, if the picture has it, so that resizing first does not change it. */
const DETAIL_SIDE = 512;
/** Either makes a file of about 400 bytes. */
const PLACEHOLDERS = { opaque: { format: "jpeg", side: 16 }, transparent: { format: "png", side: 10 } } as const;
/** Black, white and nearly every colour show against this. */
const BACKDROP = { r: 128, g: 128, b: 128 };
/** Under this mean alpha, at least a pixel of the miniature is visibly transparent. */
const OPAQUE = 1 - 1e-5;

const rounded = (value: number) => Math.round(value * 1000) / 1000;

function inside({ width, height }: Size, side: number, least: Size = { width: 1, height: 1 }): Size {
  const scale = Math.min(side / Math.max(width, height), 1);
  return {
    width: Math.max(Math.round(width * scale), least.width),
    height: Math.max(Math.round(height * scale), least.height),
  };
}

function shrinkToRgba(picture: Picture, size: Size): Picture {
  return toLayout(resampleWhole(picture, size, "area", isYcc(picture.shape.layout) ? "ycc" : undefined), "rgba");
}

function lumaOfPicture(picture: Picture): Picture {
  if (!isYcc(picture.shape.layout)) return toLayout(flatten(picture, BACKDROP), "gray");
  const luma = picture.derive({ layout: "gray" });
  picture.listen(([band]) => luma.push([band]));
  return luma;
}

function placeholderOf(miniature: Picture, shape: Size): () => Promise<string> {
  const { format, side } = miniature.shape.alpha ? PLACEHOLDERS.transparent : PLACEHOLDERS.opaque;
  const size = inside(shape, side);
  const target = chooseTarget({ ...size, format, lossless: false, isOpaque: () => false }, { format });
  const finish = encode(resampleWhole(miniature, size, "area"), target);
  return async () => `data:${target.type};base64,${base64.encode((await finish()).bytes)}`;
}

/** Listens to a regular picture in sRGB. The function that it returns gives the findings, after the last strip. */
export function analyze(source: Picture, { sample = false }, observed: Observed): () => Promise<Findings> {
  const picture = source.firstFrame();
  const { shape } = picture;
  const detail = measureDetail(resampleWhole(lumaOfPicture(picture), inside(shape, DETAIL_SIDE, SMALLEST), "area"));
  const miniature = shrinkToRgba(picture, MINIATURE);
  const colors = measureMiniature(miniature);
  const placeholder = placeholderOf(miniature, shape);
  const sampleSize = inside(shape, DETAIL_SIDE);
  const pixels = sample ? { ...sampleSize, data: gatherPixels(shrinkToRgba(picture, sampleSize)) } : undefined;

  return async () => {
    const { contrast, sharpness, flatness } = detail();
    const { swatches, terms } = colors();
    const transparent = terms(0, 0)[3] < OPAQUE;
    const all = clusterOf(swatches);
    const analysis: Analysis = {
      palette: paletteOf(all),
      brightness: rounded(lumaOf(all.red, all.green, all.blue) / 255),
      contrast: rounded(contrast),
      colorfulness: rounded(colorfulnessOf(all)),
      sharpness: rounded(sharpness),
      flatness: rounded(flatness),
      thumbhash: base64.encode(thumbHashOf(terms, observed, transparent)),
      placeholder: await placeholder(),
      hash: hashOf(terms, all),
    };
    return { tags: tagsOf(analysis, { ...observed, swatches, transparent }), analysis, sample: pixels };
  };
}
