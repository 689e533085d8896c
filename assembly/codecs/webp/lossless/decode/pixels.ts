// Decodes an entropy-coded image (RFC 9649, 3.6): literals, copies and cached colours.
import { entryBits, entrySymbol, lookUp } from "../../../../entropy/decoding-table";
import { allocate, create } from "../../../../memory";
import { FIRST_CACHE_SYMBOL, FIRST_LENGTH_SYMBOL, MAX_COPY, WINDOW } from "../constants";
import { cachePixel, cachePixels, distanceOf, extraBitsOf, leastValueOf, tilesAcross } from "../format";
import { BitReader } from "./bit-reader";
import {
  ALPHA_TABLE,
  BLUE_TABLE,
  DISTANCE_ROOT_BITS,
  DISTANCE_TABLE,
  FIXED_CHANNELS,
  GREEN_TABLE,
  groupBytes,
  RED_TABLE,
  ROOT_BITS,
  readGroup,
  VARYING_CHANNELS,
} from "./codes";

@unmanaged
class CodedImage {
  reader: BitReader;
  width: u32;
  height: u32;
  /** Holds the whole image, or else a window of it that slides. */
  buffer: usize;
  capacity: u32;
  /** Where pixel 0 is, or would be had the window not slid past it. */
  origin: usize;
  decoded: u32;
  cache: usize;
  cacheBits: u32;
  groups: usize;
  groupBytes: u32;
  /** A u32 for each group in the file: its place among those that are kept, plus one, or 0 if no tile uses it. */
  places: usize;
  /** The entropy image, which names the group for each tile. */
  tiles: usize;
  tileBits: u32;

  @inline groupAt(x: u32, y: u32): usize {
    const bits = this.tileBits;
    const tile = (y >> bits) * tilesAcross(this.width, bits) + (x >> bits);
    return this.groups + <u32>load<u16>(this.tiles + (tile << 2), 1) * this.groupBytes;
  }
}

/** How many groups `count` pixels of an entropy image call for. */
export function countLosslessGroups(tiles: usize, count: u32): u32 {
  let highest: u32 = 0;
  for (let tile: u32 = 0; tile < count; tile++) highest = max(highest, <u32>load<u16>(tiles + (tile << 2), 1));
  return highest + 1;
}

/** `buffer` has room for `capacity` pixels: all of them, or a `WINDOW`, `MAX_COPY` and the rows of one read, or more. */
export function createCodedImage(
  reader: usize,
  width: u32,
  height: u32,
  buffer: usize,
  capacity: u32,
  cacheBits: u32,
): usize {
  const image = create<CodedImage>();
  image.reader = changetype<BitReader>(reader);
  image.width = width;
  image.height = height;
  image.buffer = image.origin = buffer;
  image.capacity = capacity;
  image.cacheBits = cacheBits;
  image.cache = cacheBits ? allocate(4 << cacheBits) : 0;
  image.groupBytes = groupBytes(cacheBits);
  return changetype<usize>(image);
}

/** A few bytes can call for a gigabyte of groups, so only those in use get room, and the tiles are renumbered. */
export function allocateLosslessGroups(state: usize, count: u32, tiles: usize, tileCount: u32, tileBits: u32): void {
  const image = changetype<CodedImage>(state);
  image.places = allocate(count << 2);
  let used: u32 = 0;
  for (let tile = tiles; tile < tiles + (tileCount << 2); tile += 4) {
    const place = image.places + ((<u32>load<u16>(tile, 1)) << 2);
    if (!load<u32>(place)) store<u32>(place, ++used);
    store<u16>(tile, load<u32>(place) - 1, 1);
  }
  // The others must still be read, and share the room before the first.
  const spare = used < count ? image.groupBytes : 0;
  image.groups = allocate(spare + used * image.groupBytes) + spare;
  image.tiles = tiles;
  image.tileBits = tileBits;
}

export function readLosslessGroup(state: usize, index: u32): bool {
  const image = changetype<CodedImage>(state);
  const place = load<u32>(image.places + (index << 2));
  return readGroup(image.reader, image.groups + (place - 1) * image.groupBytes, image.cacheBits);
}

export function codedRowAt(state: usize, row: u32): usize {
  const image = changetype<CodedImage>(state);
  return image.origin + row * image.width * 4;
}

/** Decodes the rows before `bottom`, and returns how many rows are whole: fewer than that if the data is at fault. */
export function readCodedRows(state: usize, bottom: u32): u32 {
  const image = changetype<CodedImage>(state);
  const width = image.width;
  slideWindow(image, min(bottom * width + MAX_COPY, width * image.height));
  while (image.decoded < bottom * width) {
    const y = image.decoded / width;
    if (!readRow(image, y) || image.reader.overran) return y;
  }
  return bottom;
}

// @inline
function slideWindow(image: CodedImage, needed: u32): void {
  if (image.origin + needed * 4 - image.buffer <= image.capacity * 4) return;
  const oldest = image.origin + (image.decoded - WINDOW) * 4;
  memory.copy(image.buffer, oldest, WINDOW * 4);
  image.origin -= oldest - image.buffer;
}

/** Copies forwards, so that a short distance repeats. It may write three pixels too many. */
// @inline
function copyPixels(to: usize, end: usize, distance: u32): void {
  if (distance == 1) {
    const pixels = v128.load32_splat(to - 4);
    for (; to < end; to += 16) v128.store(to, pixels);
  } else {
    for (const stride = min<u32>(distance, 4) << 2; to < end; to += stride)
      v128.store(to, v128.load(to - (distance << 2)));
  }
}

/** Reads to the end of row `y`, or past it if a copy runs on. */
function readRow(image: CodedImage, y: u32): bool {
  const reader = image.reader;
  const row = image.origin + y * image.width * 4;
  const rowEnd = row + image.width * 4;
  const cache = image.cache;
  const cacheShift = 32 - image.cacheBits;
  let to = image.origin + image.decoded * 4;
  let bits = reader.bits;
  let count = reader.count;
  let at = reader.at;

  while (to < rowEnd) {
    const x = <u32>(to - row) >> 2;
    const group = image.groupAt(x, y);
    const tileEnd = min(rowEnd, row + (((x >> image.tileBits) + 1) << (image.tileBits + 2)));
    do {
      bits |= load<u64>(at) << count;
      at += (63 - count) >> 3;
      let entry = lookUp(group + GREEN_TABLE, ROOT_BITS, bits);
      bits >>= entry;
      count = (count | 56) - entryBits(entry);
      const symbol = entrySymbol(entry);
      let pixel: u32;

      if (symbol < <u32>FIRST_LENGTH_SYMBOL) {
        pixel = load<u32>(group, FIXED_CHANNELS) | (symbol << 8);
        const varying = load<u32>(group, VARYING_CHANNELS);
        if (varying) {
          const red = lookUp(group + RED_TABLE, ROOT_BITS, bits);
          bits >>= red;
          const blue = lookUp(group + BLUE_TABLE, ROOT_BITS, bits);
          bits >>= blue;
          count -= entryBits(red + blue);
          pixel |= (red & 0xff0000) | entrySymbol(blue);
          if (<i32>varying < 0) {
            bits |= load<u64>(at) << count;
            at += (63 - count) >> 3;
            entry = lookUp(group + ALPHA_TABLE, ROOT_BITS, bits);
            bits >>= entry;
            count = (count | 56) - entryBits(entry);
            pixel |= entrySymbol(entry) << 24;
          }
        }
      } else if (symbol >= <u32>FIRST_CACHE_SYMBOL) {
        pixel = load<u32>(cache + ((symbol - FIRST_CACHE_SYMBOL) << 2));
      } else {
        const lengthBits = extraBitsOf(symbol - FIRST_LENGTH_SYMBOL);
        const length = leastValueOf(symbol - FIRST_LENGTH_SYMBOL) + (<u32>bits & ((1 << lengthBits) - 1));
        count -= lengthBits;
        bits = (bits >> lengthBits) | (load<u64>(at) << count);
        at += (63 - count) >> 3;
        entry = lookUp(group + DISTANCE_TABLE, DISTANCE_ROOT_BITS, bits);
        bits >>= entry;
        const codeBits = extraBitsOf(entrySymbol(entry));
        const distance = distanceOf(
          leastValueOf(entrySymbol(entry)) + (<u32>bits & ((1 << codeBits) - 1)),
          image.width,
        );
        bits >>= codeBits;
        count = (count | 56) - entryBits(entry) - codeBits;

        const position = <u32>(to - image.origin) >> 2;
        if (distance > position || position + length > image.width * image.height) return false;
        const end = to + (length << 2);
        copyPixels(to, end, distance);
        if (cache && distance > 1) cachePixels(cache, cacheShift, to, end);
        to = end;
        continue;
      }
      store<u32>(to, pixel);
      to += 4;
      if (cache) cachePixel(cache, cacheShift, pixel);
    } while (to < tileEnd);
  }

  reader.bits = bits;
  reader.count = count;
  reader.at = at;
  image.decoded = <u32>(to - image.origin) >> 2;
  return true;
}
