// A plain GIF writer, for the features that sharp does not write.
const word = (value) => [value & 255, value >> 8];
const text = (letters) => [...Buffer.from(letters)];

export const PALETTE = Array.from({ length: 16 }, (_, i) => [i * 16, 255 - i * 9, (i * 77) & 255]);

/** Never clears its table, so a long frame goes on with a full one. */
function compress(indices, literalBits) {
  const bytes = [];
  const table = new Map();
  let [bits, count, next] = [0, 0, (1 << literalBits) + 2];
  const put = (code) => {
    bits |= code << count;
    for (count += Math.min(12, 32 - Math.clz32(next - 1)); count >= 8; count -= 8, bits >>= 8) bytes.push(bits & 255);
  };
  put(1 << literalBits);
  let string = indices[0];
  for (const index of indices.slice(1)) {
    const key = string * 256 + index;
    if (table.has(key)) string = table.get(key);
    else {
      put(string);
      if (next < 4096) table.set(key, next++);
      string = index;
    }
  }
  put(string);
  return [...bytes, bits];
}

function writeFrame({
  left = 0,
  top = 0,
  width,
  height,
  indexAt,
  interlaced,
  transparent,
  disposal = 0,
  delay = 0,
  missing = 0,
}) {
  const pass = (y) => (!interlaced || y % 8 === 0 ? 0 : y % 4 === 0 ? 1 : y % 2 === 0 ? 2 : 3);
  const rows = Array.from({ length: height }, (_, y) => y).sort((a, b) => pass(a) - pass(b));
  const indices = rows.flatMap((y) => Array.from({ length: width }, (_, x) => indexAt(x, y)));
  const codes = compress(indices.slice(0, indices.length - missing), 5);
  const blocks = [];
  for (let at = 0; at < codes.length; at += 255)
    blocks.push([Math.min(255, codes.length - at), ...codes.slice(at, at + 255)]);
  const control = [
    0x21,
    0xf9,
    4,
    (disposal << 2) | Number(transparent !== undefined),
    word(delay),
    transparent ?? 0,
    0,
  ];
  return [control, 0x2c, [left, top, width, height].map(word), interlaced ? 0x40 : 0, 5, blocks, 0];
}

export function writeGif({ width, height, repeats = undefined }, frames) {
  const loop = repeats === undefined ? [] : [0x21, 0xff, 11, text("NETSCAPE2.0"), 3, 1, word(repeats), 0];
  return Uint8Array.from(
    [text("GIF89a"), word(width), word(height), 0x83, 0, 0, PALETTE, loop, frames.map(writeFrame), 0x3b].flat(9),
  );
}
