// Does what a pipeline's JSON says, with wasm-vips.
import Vips from "wasm-vips";
import { BLUR_AMPLITUDE, colorStages, webpEffort, zlibLevel } from "./equivalents.js";

const UNBOUNDED = 10_000_000;
const MOZJPEG = {
  interlace: true,
  trellis_quant: true,
  overshoot_deringing: true,
  optimize_scans: true,
  quant_table: 3,
};

const vips = await Vips({ dynamicLibraries: [] });
vips.concurrency(1);
vips.Cache.max(0);
vips.setAutoDeleteLater(true);
let deleteImages;
vips.setDelayFunction((flush) => {
  deleteImages = flush;
});

function onColors(image, change) {
  if (!image.hasAlpha()) return change(image).cast("uchar");
  const colors = change(image.extractBand(0, { n: 3 })).cast("uchar");
  return colors.bandjoin(image.extractBand(3));
}

const weighted = (image, change) =>
  image.hasAlpha() ? change(image.premultiply().cast("uchar")).unpremultiply().cast("uchar") : change(image);

const thumbnailOptions = ({ height = UNBOUNDED, fit, position, enlarge }) => ({
  height,
  size: fit === "fill" ? "force" : enlarge ? "both" : "down",
  crop: fit === "cover" ? (position ?? "centre") : "none",
});

function resize(image, options) {
  const { width = UNBOUNDED, height, fit, kernel } = options;
  if (kernel) return weighted(image, (colors) => colors.resize(width / image.width, { kernel }));
  const resized = image.thumbnailImage(width, thumbnailOptions(options));
  return fit === "contain" ? resized.gravity("centre", width, height) : resized;
}

const ENCODERS = {
  rgba: (image) => image.writeToMemory(),
  jpeg: (image, { quality = 80, progressive = false, subsampling, effort }) =>
    image.jpegsaveBuffer({
      Q: quality,
      keep: "none",
      background: [255],
      optimize_coding: effort !== 0,
      subsample_mode: subsampling === "4:4:4" ? "off" : "on",
      ...(effort >= 7 ? MOZJPEG : { interlace: progressive }),
    }),
  png: (image, { palette = false, effort }) =>
    image.pngsaveBuffer({ keep: "none", palette, compression: zlibLevel(effort) }),
  webp: (image, { quality = 80, lossless = false, effort }) =>
    image.webpsaveBuffer({ Q: quality, keep: "none", lossless, effort: webpEffort(effort) }),
};

const STAGES = {
  resize,
  crop: (image, { left, top, width, height }) => image.crop(left, top, width, height),
  rotate: (image, degrees) => image.rot(`d${degrees}`),
  flip: (image, direction) => image.flip(direction),
  ...colorStages(
    (image, matrix) => onColors(image, (colors) => colors.recomb(vips.Image.newFromArray(matrix))),
    (image, gain, offset) => onColors(image, (colors) => colors.linear(gain, offset, { uchar: true })),
  ),
  blur: (image, sigma) => weighted(image, (colors) => colors.gaussblur(sigma, { min_ampl: BLUR_AMPLITUDE })),
  sharpen: (image, { sigma }) => image.sharpen({ sigma, m1: 1, m2: 2 }),
  convolve(image, { width, height, kernel }) {
    const rows = Array.from({ length: height }, (_, y) => kernel.slice(y * width, (y + 1) * width));
    const scale = kernel.reduce((sum, weight) => sum + weight);
    const mask = vips.Image.newFromArray(rows, scale);
    return weighted(image, (colors) => colors.conv(mask, { precision: "integer" }));
  },
  overlay(image, { image: file }) {
    const mark = vips.Image.newFromBuffer(file);
    return image.composite2(mark, "over", { x: (image.width - mark.width) >> 1, y: (image.height - mark.height) >> 1 });
  },
  compress: (image, options) => ENCODERS[options.format](image, options),
};

/** Opens the picture upright and in sRGB, and gives the stages that are left: a first resize is part of loading. */
function open({ raw, animated, profile, turned }, input, stages) {
  if (raw) {
    const image = vips.Image.newFromMemory(raw.data, raw.width, raw.height, raw.channels, "uchar");
    return [image.copy({ interpretation: "srgb" }), stages];
  }
  const pages = animated ? "n=-1" : "";
  const [[first, options], ...rest] = stages;
  if (first === "resize") {
    const settings = { ...thumbnailOptions(options), option_string: pages, ...(profile && { output_profile: "srgb" }) };
    return [vips.Image.thumbnailBuffer(input, options.width ?? UNBOUNDED, settings), rest];
  }
  const inOrder = !turned && !stages.some(([name]) => name === "rotate" || name === "flip");
  const image = vips.Image.newFromBuffer(input, pages, { access: inOrder ? "sequential" : "random" }).autorot();
  return [profile ? image.iccTransform("srgb", { embedded: true }) : image.colourspace("srgb"), stages];
}

export function vipsJob(picture, stages) {
  const { input } = picture;
  return () => {
    try {
      const [image, rest] = open(picture, input, stages);
      return rest.reduce((current, [name, options]) => STAGES[name](current, options), image);
    } finally {
      deleteImages();
    }
  };
}
