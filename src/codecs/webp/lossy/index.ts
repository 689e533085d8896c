// Lossy WebP: the VP8 key frame, as the payload of a "VP8 " chunk.
export { decodeLossy } from "./decode.ts";
export { encodeLossy } from "./encode.ts";
export { readLossySize } from "./frame-tag.ts";
