export * from "./alpha";
export { createLosslessBits, readLosslessBits } from "./lossless/bit-reader";
export * from "./lossless/read-pixels";
export * from "./lossless/undo-transforms";
