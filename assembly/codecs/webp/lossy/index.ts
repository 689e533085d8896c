export * from "./decode/decoder";
export { vp8Drain, vp8Drained } from "./encode/bool-writer";
export * from "./encode/encoder";
export { vp8CreatePlanes, vp8SetPlanes } from "./planes";
