// Frames that use the options which sharp never writes. Any bytes are a valid run of decisions, so only the header
// is written with care, and modes and tokens are noise.
import { writeFrameTag } from "../../../../src/codecs/webp/lossy/frame-tag.ts";
import { concat } from "../../../../src/image/bytes.ts";
import { random } from "../../../support/pictures.ts";

/** Codes decisions at even odds, exactly, as a fraction. Later decisions come out of the noise that follows. */
function codeEvenly(bits, next) {
  let [low, range, shifts] = [0n, 255, 0];
  for (const bit of bits) {
    const split = (range + 1) >> 1;
    if (bit) low += BigInt(split);
    for (range = bit ? range - split : split; range < 128; range *= 2, shifts++) low *= 2n;
  }
  const length = Math.ceil(shifts / 8) + 1;
  const code = (low + BigInt(Math.floor(next() * range * 0.9))) << BigInt((length - 1) * 8 - shifts);
  return Buffer.from(code.toString(16).padStart(length * 2, "0"), "hex");
}

export function randomFrame(seed) {
  const next = random(seed * 7919 + 1);
  const below = (limit) => Math.floor(next() * limit);
  const noise = (length) => Uint8Array.from({ length }, () => below(256));
  const bits = [];
  const literal = (value, count) => {
    while (count--) bits.push((value >> count) & 1);
    return value;
  };
  const flag = () => literal(below(2), 1);
  const optionalSigned = (limit, count) => flag() && [literal(below(limit), count), flag()];
  const repeat = (times, write) => Array.from({ length: times }, write);

  literal(0, 2);
  if (flag()) {
    const hasMap = flag();
    literal(1, 1);
    flag();
    repeat(4, () => optionalSigned(4, 7));
    repeat(4, () => optionalSigned(64, 6));
    if (hasMap) repeat(3, () => flag() && literal(below(256), 8));
  }
  flag();
  literal(below(64), 6);
  literal(below(8), 3);
  if (flag() && flag()) repeat(8, () => optionalSigned(20, 6));
  const partitions = 1 << literal(below(4), 2);
  // With small steps no coefficient overflows 16 bits, where decoders may differ.
  literal(below(3), 7);
  repeat(5, () => optionalSigned(2, 4));
  flag();

  const first = concat([codeEvenly(bits, next), noise(2000)]);
  const tokenBytes = 30_000;
  return concat([
    writeFrameTag({ width: 1 + below(70), height: 1 + below(150), firstPartitionBytes: first.length }),
    first,
    ...repeat(partitions - 1, () => [tokenBytes & 255, tokenBytes >> 8, 0]),
    ...repeat(partitions, () => concat([[below(255)], noise(tokenBytes - 1)])),
  ]);
}
