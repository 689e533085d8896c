export { createJpegBandScan, extendJpegBandScan } from "./band-scan";
export { createJpegBitWriter, writeJpegChunk } from "./bit-writer";
export { createJpegComponent, transformJpegBand } from "./component";
export { buildJpegHuffmanTables, countJpegChunk, createJpegHuffmanTables, jpegScanBits } from "./huffman-tables";
export { extendJpegInterleavedScan } from "./interleaved-scan";
export { createJpegQuantizer, createJpegZigzagMasks } from "./quantizer";
export { createJpegTokens, nextJpegChunk } from "./tokens";
export { createJpegTrellis } from "./trellis";
