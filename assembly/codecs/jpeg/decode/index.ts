export { createJpegBlockFormat, jpegBlockBytes, lastJpegPlace, setJpegQuantizers } from "./component";
export { buildJpegTable, createJpegTable } from "./huffman";
export { createJpegLanes } from "./lanes";
export { createJpegReader, feedJpegReader, unreadJpegBytes } from "./reader";
export { startJpegLanes } from "./records";
export { decodeJpegRow } from "./row";
export { addJpegUnit, createJpegScan, startJpegScan } from "./scan";
export { transformJpegBlocks } from "./transform";
