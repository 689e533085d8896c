// Everything exported here is a kernel that TypeScript can call.
export * from "./codecs/animation/canvas";
export * from "./codecs/gif/lzw";
export * from "./codecs/jpeg/decode";
export * from "./codecs/jpeg/encode";
export * from "./codecs/webp/lossy/index";
export * from "./color/adjust";
export { flattenRows } from "./color/alpha";
export * from "./color/to-rgba";
export * from "./color/to-ycc";
export { heapStart } from "./memory";
export * from "./orient";
export { createAxis } from "./resize/axis";
export * from "./resize/resampler";
export * from "./rows";
