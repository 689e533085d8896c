// Everything exported here is a kernel that TypeScript can call.

export * from "./analysis/detail";
export * from "./analysis/miniature";
export * from "./codecs/animation/canvas";
export * from "./codecs/gif/lzw";
export * from "./codecs/jpeg/decode";
export * from "./codecs/jpeg/encode";
export * from "./codecs/png/crc";
export * from "./codecs/png/expand";
export * from "./codecs/png/unfilter";
export * from "./codecs/webp/index";
export * from "./codecs/webp/lossy/index";
export * from "./color/adjust";
export { blendOverOpaque, fadePixels } from "./color/alpha";
export * from "./color/color-set";
export * from "./color/profile";
export * from "./color/to-rgba";
export * from "./color/to-ycc";
export * from "./deflate/inflate";
export * from "./filter/convolve";
export * from "./filter/saliency";
export * from "./filter/sharpen";
export { heapStart } from "./memory";
export * from "./orient";
export { createAxis } from "./resize/axis";
export * from "./resize/resampler";
export * from "./rows";
