// Files that claim much work for their size, or that are made of very many parts. Each is valid as far as it goes.
import zlib from "node:zlib";

const join = (...parts) =>
  Buffer.concat(parts.flat().map((part) => Buffer.from(typeof part === "number" ? [part] : part, "latin1")));
const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const little = (value, length) => Buffer.from(Array.from({ length }, (_, i) => value >>> (8 * i)));
const big = (value, length) => little(value, length).reverse();

export const repeat = (count, part) => Buffer.alloc(count * part.length, part, "latin1");

/** Packs `[value, bits]` pairs, lowest bit first. */
function bits(fields) {
  const bytes = Buffer.alloc(Math.ceil(fields.reduce((sum, [, count]) => sum + count, 0) / 8));
  let at = 0;
  for (const [value, count] of fields) {
    for (let bit = 0; bit < count; bit++, at++) bytes[at >> 3] |= ((value >> bit) & 1) << (at & 7);
  }
  return bytes;
}

export const segment = (marker, ...body) => join(0xff, marker, big(join(...body).length + 2, 2), ...body);
/** A table whose one code, a 0 bit, stands for this symbol. */
const loneCode = (number, symbol) => segment(0xc4, number, 1, Buffer.alloc(15), symbol);
const scan = (first, last, data) => join(segment(0xda, 1, 1, 0, first, last, 0), data);

/** A flat grey JPEG. With `scans` it is progressive, and each scan after the first skips 16,384 blocks in 15 bits. */
export function jpeg({ width = 8, height = 8, scans = 0, before = "", inScan = "" } = {}) {
  const blocks = Math.min(Math.ceil(width / 8) * Math.ceil(height / 8), 2 ** 22);
  const frame = segment(scans ? 0xc2 : 0xc0, 8, big(height, 2), big(width, 2), hex("01 01 11 00"));
  const tables = join(segment(0xdb, 0, Buffer.alloc(64, 1)), loneCode(0, 0), loneCode(16, scans ? 0xe0 : 0));
  const zeroes = (count) => Buffer.alloc(Math.ceil(count / 8));
  const later = scans ? repeat(scans - 1, scan(1, 63, zeroes(15 * Math.ceil(blocks / 16384)))) : "";
  const first = scans ? scan(0, 0, zeroes(blocks)) : scan(0, 63, zeroes(2 * blocks));
  return join(hex("ffd8"), tables, before, frame, first, inScan, later, hex("ffd9"));
}

export function pngChunk(type, ...data) {
  const body = join(type, ...data);
  return join(big(body.length - 4, 4), body, big(zlib.crc32(body), 4));
}

export const blackRows = (width, height) => zlib.deflateSync(Buffer.alloc(height * (1 + Math.ceil(width / 8))));

/** A black PNG of one bit a pixel. Each of the `frames` after the first is one pixel. */
export function png({
  width = 1,
  height = 1,
  frames = 1,
  before = "",
  data = pngChunk("IDAT", blackRows(width, height)),
} = {}) {
  const header = pngChunk("IHDR", big(width, 4), big(height, 4), hex("01 00 00 00 00"));
  const control = (across, down) => pngChunk("fcTL", big(0, 4), big(across, 4), big(down, 4), Buffer.alloc(14));
  const opening = frames > 1 ? join(pngChunk("acTL", big(frames, 4), big(0, 4)), control(width, height)) : "";
  const later = repeat(frames - 1, join(control(1, 1), pngChunk("fdAT", big(0, 4), blackRows(1, 1))));
  return join("\x89PNG\r\n\x1a\n", header, before, opening, data, later, pngChunk("IEND"));
}

/** By default its data is one black pixel. */
export const gifFrame = (width = 1, height = 1, subBlocks = hex("02 44 01")) =>
  join(0x2c, little(0, 4), little(width, 2), little(height, 2), 0, 2, subBlocks, 0);

export const gif = ({ width = 1, height = 1, blocks = gifFrame() } = {}) =>
  join("GIF89a", little(width, 2), little(height, 2), hex("80 00 00 000000 ffffff"), blocks, 0x3b);

export function riffChunk(name, ...data) {
  const body = join(...data);
  return join(name, little(body.length, 4), body, Buffer.alloc(body.length % 2));
}

/** The five codes of a group, each with one symbol and so no bits to a pixel. */
const flatGroup = (green, red) =>
  [green, red, 0, 255, 0].flatMap((symbol) => [
    [0b101, 3],
    [symbol, 8],
  ]);

/** A flat lossless picture, which uses only the last of its `groups` of codes. Only `written` of them are there. */
export function lossless({ width = 1, height = 1, groups = 1, written = groups } = {}) {
  const header = [
    [0x2f, 8],
    [width - 1, 14],
    [height - 1, 14],
    [0, 4],
  ];
  // No transform and no cache, and then an image of 512-pixel tiles that names the groups.
  const tiles = [[0b100, 3], [7, 3], [0, 1], ...flatGroup((groups - 1) & 255, (groups - 1) >> 8)];
  return riffChunk("VP8L", bits([...header, ...tiles, ...Array(written).fill(flatGroup(0, 0)).flat()]));
}

export const webpFrame = (picture) => riffChunk("ANMF", Buffer.alloc(16), picture);

export function webp({ width = 1, height = 1, animated = false, chunks = lossless({ width, height }) } = {}) {
  const canvas = riffChunk("VP8X", little(animated ? 0x2a : 0x28, 4), little(width - 1, 3), little(height - 1, 3));
  return riffChunk("RIFF", "WEBP", canvas, animated ? riffChunk("ANIM", Buffer.alloc(6)) : "", chunks);
}

/** EXIF of this length, in which each field of text is all the rest of it. */
export function wordyExif(length) {
  const tags = [0x010f, 0x0110, 0x0132, 0x013b, 0x8298];
  const entries = tags.map((tag) => join(big(tag, 2), big(2, 2), big(length - 100, 4), big(100, 4)));
  const exif = Buffer.alloc(length, 0xa9);
  join("MM\0*", big(8, 4), big(tags.length, 2), entries).copy(exif);
  return exif;
}

/** A profile of this length, with nothing in it but that. */
export const blankProfile = (length) => join(big(length, 4), Buffer.alloc(length - 4));
export const profileChunk = (profile) => pngChunk("iCCP", "icc\0\0", zlib.deflateSync(profile));

const box = (type, ...body) => join(big(join(...body).length + 8, 4), type, ...body);
const fullBox = (type, ...body) => box(type, big(0, 4), ...body);

/** An AVIF's header. Its second item refers to the first many times, and has `links` lists of 255 properties. */
export function heif({ references, links }) {
  const items = [1, 2].map((id) => box("infe", hex("02000000"), big(id, 2), big(0, 2), "av01\0"));
  const lists = join(big(links + 1, 4), hex("0001 01 01"), repeat(links, join(hex("0002 ff"), Buffer.alloc(255, 1))));
  const meta = fullBox(
    "meta",
    fullBox("pitm", big(1, 2)),
    fullBox("iinf", big(2, 2), items),
    fullBox("iloc", big(0, 4)),
    fullBox("iref", repeat(references, box("auxl", hex("0002 0001 0001")))),
    box("iprp", box("ipco", fullBox("ispe", big(1, 4), big(1, 4))), fullBox("ipma", lists)),
  );
  return join(box("ftyp", "avif\0\0\0\0"), meta);
}
