// Writes the kinds of JPEG that sharp cannot, from made-up coefficients, and says plainly what they decode to.
import { random } from "../../support/pictures.ts";

const range = (length) => Array.from({ length }, (_, i) => i);
const word = (value) => [value >> 8, value & 255];
export const segment = (marker, body) => [0xff, marker, ...word(body.length + 2), ...body];
export const text = (letters) => [...Buffer.from(letters, "latin1")];

/** Natural places in coded order: along the diagonals, to and fro. */
const ZIGZAG = range(64).sort((a, b) => {
  const [sumA, sumB] = [a, b].map((place) => (place >> 3) + (place & 7));
  return sumA - sumB || (sumA % 2 ? a - b : b - a);
});

/** Codes of every length up to 16, so that all ways of looking one up are used. */
const DC_TABLE = { counts: [0, 1, 3, 1, 1, 1, 1, 0, 0, 1, 1, 1, 0, 1, 0, 0], symbols: range(12) };
const AC_TABLE = {
  counts: [0, 2, 1, 2, 2, 2, 2, 2, 4, 4, 4, 8, 8, 8, 8, 105],
  symbols: [0, ...range(160).map((i) => ((i % 16) << 4) + (i >> 4) + 1), 0xf0].sort(
    (a, b) => (a >> 4) * 2 + (a & 15) - ((b >> 4) * 2 + (b & 15)),
  ),
};

function codesOf({ counts, symbols }) {
  const codes = {};
  let [code, index] = [0, 0];
  counts.forEach((count, length) => {
    for (let i = 0; i < count; i++) codes[symbols[index++]] = (code++).toString(2).padStart(length + 1, "0");
    code *= 2;
  });
  return codes;
}

const [DC_CODES, AC_CODES] = [DC_TABLE, AC_TABLE].map(codesOf);

function coded(codes, run, value) {
  const size = 32 - Math.clz32(Math.abs(value));
  const bits = size ? (value < 0 ? value + 2 ** size - 1 : value).toString(2).padStart(size, "0") : "";
  return codes[run * 16 + size] + bits;
}

function codeBand(block, first, last) {
  let [bits, run] = ["", 0];
  for (let place = Math.max(first, 1); place <= last; place++) {
    if (block[ZIGZAG[place]] === 0) run++;
    else [bits, run] = [bits + AC_CODES[0xf0].repeat(run >> 4) + coded(AC_CODES, run & 15, block[ZIGZAG[place]]), 0];
  }
  return run ? bits + AC_CODES[0] : bits;
}

function toBytes(bits, padding) {
  const bytes = (bits.match(/.{1,8}/g) ?? []).map((byte) => Number.parseInt(byte.padEnd(8, padding), 2));
  return bytes.flatMap((byte) => (byte === 0xff ? [byte, 0] : byte));
}

/** `detail(x, y)` is how likely each AC coefficient of a block is not to be zero. */
export function invent({ width, height, sampling = [[1, 1]], seed = 1, detail = () => 0.2, quantizer = 3 }) {
  const next = random(seed);
  const most = [0, 1].map((axis) => Math.max(...sampling.map((factors) => factors[axis])));
  const [columns, rows] = [Math.ceil(width / most[0] / 8), Math.ceil(height / most[1] / 8)];
  const components = sampling.map(([across, down], index) => {
    const block = (x, y) =>
      Int16Array.from(range(64), (place) => {
        if (place === 0) return (400 * Math.sin(x / across / 3 + y / down / 4 + index)) / quantizer;
        const size = next() ** 6 * 150 + 4;
        return next() < detail(x / across, y / down) ? ((next() - 0.5) * 2 * size) / quantizer : 0;
      });
    const blocks = range(rows * down).map((y) => range(columns * across).map((x) => block(x, y)));
    return { across, down, blocks, quantizers: range(64).map((place) => quantizer + (place % 3 === 1 ? 1 : 0)) };
  });
  return { width, height, most, columns, rows, components };
}

function mcusOf({ width, height, most, columns, rows, components }, members) {
  if (members.length === 1) {
    const { across, down, blocks } = components[members[0]];
    const inside = (row) => row.slice(0, Math.ceil((width * across) / most[0] / 8));
    const all = blocks.slice(0, Math.ceil((height * down) / most[1] / 8)).flatMap(inside);
    return all.map((block) => [[members[0], block]]);
  }
  return range(rows * columns).map((mcu) =>
    members.flatMap((member) => {
      const { across, down, blocks } = components[member];
      const [left, top] = [(mcu % columns) * across, Math.floor(mcu / columns) * down];
      return range(across * down).map((i) => [member, blocks[top + Math.floor(i / across)][left + (i % across)]]);
    }),
  );
}

function codeScan(image, { members, first = 0, last = 63 }, { interval, padding = "1" }) {
  const mcus = mcusOf(image, members);
  const length = interval || mcus.length;
  return range(Math.ceil(mcus.length / length)).flatMap((number) => {
    const predictions = [0, 0, 0, 0];
    let bits = "";
    for (const [member, block] of mcus.slice(number * length, (number + 1) * length).flat()) {
      if (first === 0) bits += coded(DC_CODES, 0, block[0] - predictions[member]);
      predictions[member] = block[0];
      bits += codeBand(block, first, last);
    }
    return (number ? [0xff, 0xd0 + ((number - 1) % 8)] : []).concat(toBytes(bits, padding));
  });
}

export function write(image, options = {}) {
  const { width, height, components } = image;
  const { progressive = false, wide = false, interval = 0, ids = [1, 2, 3, 4], before = [] } = options;
  const { scans = [{ members: range(components.length) }] } = options;
  const frame = components.flatMap(({ across, down }, index) => [ids[index], across * 16 + down, index]);
  const parts = [
    [0xff, 0xd8, ...before],
    ...components.map(({ quantizers }, index) =>
      segment(0xdb, [
        index + (wide ? 16 : 0),
        ...ZIGZAG.flatMap((at) => (wide ? word(quantizers[at]) : quantizers[at])),
      ]),
    ),
    segment(progressive ? 0xc2 : 0xc1, [8, ...word(height), ...word(width), components.length, ...frame]),
    segment(0xc4, [0, ...DC_TABLE.counts, ...DC_TABLE.symbols, 16, ...AC_TABLE.counts, ...AC_TABLE.symbols]),
    segment(0xdd, word(interval)),
    ...scans.flatMap((scan) => {
      const { members, first = 0, last = 63 } = scan;
      const header = [members.length, ...members.flatMap((member) => [ids[member], 0]), first, last, 0];
      return [segment(0xda, header), codeScan(image, scan, options)];
    }),
    [0xff, 0xd9],
  ];
  return Buffer.concat(parts.map((part) => Uint8Array.from(part)));
}

/** The plain twin of the transform: one sample of a component whose blocks come out as `columns` by `rows`. */
export function sampleAt({ blocks, quantizers }, columns, rows, x, y) {
  const block = blocks[Math.floor(y / rows)][Math.floor(x / columns)];
  const weight = (u, at, points) =>
    u ? Math.cos(((2 * (at % points) + 1) * u * Math.PI) / (2 * points)) : Math.SQRT1_2;
  let sum = 0;
  for (let v = 0; v < rows; v++) {
    for (let u = 0; u < columns; u++) {
      sum += block[v * 8 + u] * quantizers[v * 8 + u] * weight(u, x, columns) * weight(v, y, rows);
    }
  }
  return Math.min(Math.max(sum / 4 + 128, 0), 255);
}
