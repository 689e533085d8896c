// The least HEVC encoder (ITU-T H.265): one intra picture in 4:2:0, every 16 x 16 block of which holds raw samples.
import { concat } from "../../src/image/bytes.ts";

const BLOCK = 16;
const [IDR, VPS, SPS, PPS] = [19, 32, 33, 34];
/** The arithmetic coder's range for the less likely bit at each state, when its own range is full (table 9-46). */
// biome-ignore format: a table
const UNLIKELY_RANGES = [
  240, 227, 216, 205, 195, 185, 175, 166, 158, 150, 142, 135, 128, 122, 116, 110, 104, 99, 94, 89, 85, 80, 76, 72, 69, 65, 62, 59, 56, 53, 50, 48,
  45, 43, 41, 39, 37, 35, 33, 31, 30, 28, 27, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 14, 13, 12, 12, 11, 11, 10, 9,
];

// Bits are written as text.
const fixed = (length, value) => value.toString(2).padStart(length, "0");
const golomb = (...values) => values.map((value) => fixed(2 * (value + 1).toString(2).length - 1, value + 1)).join("");
const aligned = (bits) => bits.padEnd(Math.ceil(bits.length / 8) * 8, "0");
const toBytes = (bits) => bits.match(/.{8}/g).map((byte) => parseInt(byte, 2));

function unit(type, bits) {
  const bytes = [type << 1, 1];
  for (const byte of toBytes(bits)) {
    if (byte <= 3 && bytes.at(-1) === 0 && bytes.at(-2) === 0) bytes.push(3);
    bytes.push(byte);
  }
  return bytes;
}

/** Main 10, progressive frames, at level 4. */
const PROFILE = `${fixed(8, 2)}${"001".padEnd(32, "0")}${"1001".padEnd(48, "0")}${fixed(8, 120)}`;

function parameterSets(width, height, depth) {
  const buffering = `1${golomb(0, 0, 0)}`;
  const video = `0000110000000001${"1".repeat(16)}${PROFILE}${buffering}000000${golomb(0)}00`;
  const format = `${golomb(0, 1, width, height)}0${golomb(depth - 8, depth - 8, 0)}`;
  const blockSizes = golomb(1, 0, 0, 2, 0, 0);
  const rawBlocks = `1${fixed(4, depth - 1).repeat(2)}${golomb(1, 0)}1`;
  const sequence = `00000001${PROFILE}${format}${buffering}${blockSizes}000${rawBlocks}${golomb(0)}00000`;
  const picture = `${golomb(0, 0)}0000000${golomb(0, 0, 0)}000${golomb(0, 0)}${"0".repeat(10)}${golomb(0)}00`;
  return [unit(VPS, aligned(`${video}1`)), unit(SPS, aligned(`${sequence}1`)), unit(PPS, aligned(`${picture}1`))];
}

/** The coder starts afresh after each block's samples, so nine bits say that the next is whole and raw too. */
function slice(width, height, depth, yccAt) {
  const parts = [aligned(`10${golomb(0, 2, 0)}1`)];
  for (let top = 0, state = 0; top < height; top += BLOCK) {
    for (let left = 0; left < width; left += BLOCK, state = Math.min(state + 1, UNLIKELY_RANGES.length - 1)) {
      parts.push(aligned(fixed(9, (508 - UNLIKELY_RANGES[state] - (top || left ? 2 : 0)) | 1)));
      for (const [plane, step] of [1, 2, 2].entries()) {
        for (let y = top; y < top + BLOCK; y += step) {
          for (let x = left; x < left + BLOCK; x += step) parts.push(fixed(depth, yccAt(x, y)[plane]));
        }
      }
    }
  }
  return unit(IDR, parts.join("") + aligned(fixed(9, 509)));
}

/** Gives the body of an `hvcC` box, and an item's data. The sides are multiples of 16. */
export function writeHevc(width, height, depth, yccAt) {
  const lists = parameterSets(width, height, depth).map((set) => [set[0] >> 1, 0, 1, 0, set.length, ...set]);
  const depths = [0xf0 + depth, 0xf0 + depth];
  const coded = slice(width, height, depth, yccAt);
  return {
    configuration: concat([[1], toBytes(PROFILE), [0xf0, 0, 0xfc, 0xfd], depths, [0, 0, 0x0f, 3], ...lists]),
    data: concat([toBytes(fixed(32, coded.length)), coded]),
  };
}
