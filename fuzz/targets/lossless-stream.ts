// Writes valid lossless WebP streams (RFC 9649, section 3) at random, with the features that no encoder would choose.
import type { Dice } from "../dice.ts";

const LENGTH_CODE_ORDER = [17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
const [FIRST_LENGTH, FIRST_CACHED, DISTANCES] = [256, 280, 40];
/** Distance codes up to this name a place nearby, at most 7 rows up and 8 pixels back. */
const NEARBY = 120;

export class BitWriter {
  readonly #bytes: number[] = [];
  #count = 0;

  /** Gives the value back. */
  put(value: number, bits: number): number {
    for (let bit = 0; bit < bits; bit++, this.#count++) {
      this.#bytes[this.#count >> 3] |= ((value >> bit) & 1) << (this.#count & 7);
    }
    return value;
  }

  /** Prefix codes go highest bit first. */
  putCode(code: number, bits: number): void {
    while (bits--) this.put(code >> bits, 1);
  }

  finish(): Buffer {
    return Buffer.from(this.#bytes);
  }
}

/** Writes a complete code for some of the symbols under `limit`, and gives those and the function that writes one. */
function writeCode(dice: Dice, writer: BitWriter, alphabet: number, limit = alphabet) {
  const symbols = [
    ...new Set([dice.below(Math.min(limit, 256)), ...dice.times(dice.small(limit * 2), () => dice.below(limit))]),
  ];
  const depths = [0];
  while (depths.length < symbols.length) {
    const at = dice.chance(0.5) ? depths.length - 1 : dice.below(depths.length);
    if (depths[at] < 15) depths.push(++depths[at]);
  }
  const lengths = new Map(symbols.map((symbol, index) => [symbol, depths[index]]));
  // Each length is written in 4 bits, by a code that has all 16 of them.
  writer.put(0, 1);
  writer.put(15, 4);
  for (const length of LENGTH_CODE_ORDER) writer.put(length < 16 ? 4 : 0, 3);
  const written = Math.max(2, ...symbols.map((symbol) => symbol + 1));
  writer.put(0b1011, 4);
  writer.put(written - 2, 12);
  for (let symbol = 0; symbol < written; symbol++)
    writer.putCode(lengths.has(symbol) ? lengths.get(symbol) || 1 : 0, 4);

  const codes = new Map();
  let space = 0;
  for (const [symbol, length] of [...lengths].sort((a, b) => a[1] - b[1] || a[0] - b[0])) {
    codes.set(symbol, space >> (15 - length));
    space += 1 << (15 - length);
  }
  const put = (symbol = dice.pick(symbols)) => {
    writer.putCode(codes.get(symbol), lengths.get(symbol));
    return symbol;
  };
  return { symbols, put };
}

/** One of the lengths or distances that a symbol stands for, and the extra bits that say which. */
function anyValue(dice: Dice, symbol: number) {
  const bits = Math.max(0, (symbol - 2) >> 1);
  const extra = dice.below(2 ** bits);
  return { bits, extra, value: 1 + extra + (symbol < 4 ? symbol : (2 + (symbol & 1)) << bits) };
}

const tilesOf = ({ width, height }, bits: number) => ({
  width: Math.ceil(width / 2 ** bits),
  height: Math.ceil(height / 2 ** bits),
});

/** An image that names `groups` has only literals, and gives their greens back. */
function writeImage(dice: Dice, writer: BitWriter, size, { isMain = false, groups = 0 } = {}): number[] {
  const cacheBits = writer.put(dice.below(2), 1) && writer.put(1 + dice.below(11), 4);
  const tileBits = isMain && writer.put(dice.below(2), 1) && 2 + writer.put(dice.small(8), 3);
  const grid = tilesOf(size, tileBits);
  const tiles = tileBits ? writeImage(dice, writer, grid, { groups: 1 + dice.small(4) }) : [];
  const greens = FIRST_CACHED + (cacheBits && 1 << cacheBits);
  const codes = dice.times(Math.max(0, ...new Set(tiles)) + 1, () => ({
    green: writeCode(dice, writer, greens, groups || (dice.chance(0.8) ? Math.min(greens, 300) : greens)),
    others: dice.times(3, () => writeCode(dice, writer, 256, groups ? 1 : dice.pick([1, 16, 256]))),
    distance: writeCode(dice, writer, DISTANCES),
  }));

  const literals = [];
  const { width, height } = size;
  for (let at = 0; at < width * height; at++) {
    const tile = (Math.floor(at / width) >> tileBits) * grid.width + ((at % width) >> tileBits);
    const { green, others, distance } = codes[tiles[tile] ?? 0];
    let symbol = dice.pick(green.symbols);
    if (symbol >= FIRST_LENGTH && symbol < FIRST_CACHED) {
      const distanceSymbol = dice.pick(distance.symbols);
      const [length, code] = [anyValue(dice, symbol - FIRST_LENGTH), anyValue(dice, distanceSymbol)];
      const reach = code.value > NEARBY ? code.value - NEARBY : 7 * width + 8;
      if (reach <= at && at + length.value <= width * height) {
        green.put(symbol);
        writer.put(length.extra, length.bits);
        distance.put(distanceSymbol);
        writer.put(code.extra, code.bits);
        at += length.value - 1;
        continue;
      }
      [symbol] = green.symbols;
    }
    if (green.put(symbol) < FIRST_LENGTH) for (const channel of others) channel.put();
    literals.push(symbol);
  }
  return literals;
}

/** All that follows the header, as a "VP8L" or an "ALPH" chunk has it. */
export function losslessStream(dice: Dice, { width, height }): Buffer {
  const writer = new BitWriter();
  let size = { width, height };
  const [PALETTE, SUBTRACT_GREEN] = [3, 2];
  for (const type of new Set(dice.times(dice.below(6), () => dice.below(4)))) {
    writer.put(1 + 2 * type, 3);
    if (type === PALETTE) {
      const colors = writer.put(dice.small(256), 8) + 1;
      writeImage(dice, writer, { width: colors, height: 1 });
      size = { width: Math.ceil(size.width / (colors <= 2 ? 8 : colors <= 4 ? 4 : colors <= 16 ? 2 : 1)), height };
    } else if (type !== SUBTRACT_GREEN) writeImage(dice, writer, tilesOf(size, 2 + writer.put(dice.small(8), 3)));
  }
  writer.put(0, 1);
  writeImage(dice, writer, size, { isMain: true });
  return writer.finish();
}
