// Does what a pipeline's JSON says, with sharp.
import sharp from "sharp";
import { BLUR_AMPLITUDE, colorStages, webpEffort, zlibLevel } from "./equivalents.js";

sharp.concurrency(1);
sharp.cache(false);

const ENCODERS = {
  rgba: (image) => image.raw(),
  jpeg: (image, { quality = 80, progressive, subsampling = "4:2:0", effort }, { alpha }) =>
    (alpha ? image.flatten({ background: "white" }) : image).jpeg({
      quality,
      chromaSubsampling: subsampling,
      ...(effort >= 7 ? { mozjpeg: true } : { progressive, optimiseCoding: effort !== 0 }),
    }),
  png: (image, { palette, effort }) => image.png({ palette, compressionLevel: zlibLevel(effort) }),
  webp: (image, { quality = 80, lossless, effort }) => image.webp({ quality, lossless, effort: webpEffort(effort) }),
};

const STAGES = {
  resize: (image, { fit = "inside", enlarge, ...rest }) => image.resize({ fit, withoutEnlargement: !enlarge, ...rest }),
  crop: (image, region) => image.extract(region),
  rotate: (image, degrees) => image.rotate(degrees),
  flip: (image, direction) => (direction === "vertical" ? image.flip() : image.flop()),
  ...colorStages(
    (image, matrix) => image.recomb(matrix),
    (image, gain, offset) => image.linear(gain, offset),
  ),
  blur: (image, sigma) => image.blur({ sigma, minAmplitude: BLUR_AMPLITUDE }),
  sharpen: (image, { sigma }) => image.sharpen({ sigma }),
  convolve: (image, options) => image.convolve(options),
  overlay: (image, { image: input, tile }) => image.composite([{ input, tile }]),
  compress: (image, options, picture) => ENCODERS[options.format](image, options, picture),
};

export function sharpJob(picture, stages) {
  const { raw, animated, input } = picture;
  return () => {
    let image = raw ? sharp(raw.data, { raw }) : sharp(input, { animated }).autoOrient();
    for (const [name, options] of stages) image = STAGES[name](image, options, picture);
    return image.toBuffer();
  };
}
