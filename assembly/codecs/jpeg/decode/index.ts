export { createJpegBlockFormat, jpegBlockBytes, setJpegQuantizers } from "./component";
export { buildJpegTable, createJpegTable } from "./huffman";
export { createJpegReader, feedJpegReader, unreadJpegBytes } from "./reader";
export { decodeJpegRow } from "./row";
export { addJpegUnit, createJpegScan, startJpegScan } from "./scan";
export { transformJpegBlocks } from "./transform";
