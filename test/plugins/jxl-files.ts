// JPEG XL files with whatever header a test wants, before the frame of a lossless 64 x 32 card.
import { expect } from "vitest";
import { concat } from "../../src/image/bytes.ts";

// Bits are written as text, lowest first.
const bits = (length, value) => [...value.toString(2).padStart(length, "0")].reverse().join("");
function enumerated(value) {
  if (value < 2) return bits(2, value);
  return value < 18 ? bits(2, 2) + bits(4, value - 2) : bits(2, 3) + bits(6, value - 18);
}
const EIGHT_BITS = "000";

export const [ALPHA, BLACK] = [0, 4];
export const [P3, REC_2020] = [11, 9];
export const [LINEAR, PQ, HLG] = [8, 16, 18];

export function jxlHeader(options = {}) {
  const { side, orientation, animated, channel, premultiplied, primaries, transfer } = options;
  const size = side ? `011${bits(30, side - 1)}${bits(3, 1)}` : `1${bits(5, 3)}${bits(3, 7)}`;
  const hasExtras = orientation || animated;
  const extras = hasExtras ? `1${bits(3, (orientation ?? 1) - 1)}00${animated ? "10000000" : "0"}` : "0";
  const ownChannel = `0${enumerated(channel ?? ALPHA)}${EIGHT_BITS}0000${channel ? "" : "1"}`;
  const channels = `${bits(2, 1)}${channel || premultiplied ? ownChannel : "1"}`;
  const ownColor = `00${enumerated(0)}${enumerated(1)}${enumerated(primaries ?? 1)}0${enumerated(transfer ?? 13)}${enumerated(1)}`;
  const color = `0${primaries || transfer ? ownColor : "1"}`;
  const text = `${size}0${extras}${EIGHT_BITS}1${channels}${color}${hasExtras ? "1" : ""}001`;
  return Uint8Array.of(0xff, 0x0a, ...text.match(/.{1,8}/g).map((byte) => parseInt([...byte].reverse().join(""), 2)));
}

export function withHeader(codestream, options) {
  const plain = jxlHeader();
  expect(codestream.subarray(0, plain.length)).toEqual(plain);
  return concat([jxlHeader(options), codestream.subarray(plain.length)]);
}
