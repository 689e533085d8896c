export { type ExifGroup, keepExif } from "./keep.ts";
export { type Exif, readExif } from "./read.ts";
