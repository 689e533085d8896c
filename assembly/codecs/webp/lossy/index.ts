export * from "./decode/decoder";
export * from "./decode/to-rgba";
export { vp8CreateWriter, vp8Drain, vp8Drained, vp8FinishWriter } from "./encode/bool-writer";
export { vp8CreateEncoder, vp8EncodeRow, vp8HeldEnd, vp8ReadRow, vp8WriteTokens } from "./encode/encoder";
export * from "./encode/first-partition";
export { vp8CreatePlanes, vp8SetPlanes } from "./planes";
