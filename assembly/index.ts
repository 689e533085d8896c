// Everything exported here is a kernel that TypeScript can call.
export * from "./codecs/animation/canvas";
export * from "./codecs/gif/lzw";
export { heapStart } from "./memory";
export * from "./rows";
