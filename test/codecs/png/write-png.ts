// Writes any kind of PNG the plain way, with zlib's own deflate.
import zlib from "node:zlib";
import { random } from "../../support/pictures.ts";

export const CHANNELS = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };
const SIGNATURE = Buffer.from("89504e470d0a1a0a", "hex");
const ADAM7 = ["16462646", "77777777", "56565656", "77777777", "36463646", "77777777", "56565656", "77777777"];

export const words = (...values) =>
  Buffer.from(values.flatMap((value) => [value >>> 24, value >> 16, value >> 8, value]));

export function chunk(type, data: Uint8Array = Buffer.alloc(0)) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([words(data.length), body, words(zlib.crc32(body))]);
}

export function chunksOf(bytes) {
  const file = Buffer.from(bytes);
  const chunks = [];
  for (let at = 8; at < file.length; at += 12 + file.readUInt32BE(at)) {
    chunks.push({
      type: file.toString("latin1", at + 4, at + 8),
      data: file.subarray(at + 8, at + 8 + file.readUInt32BE(at)),
    });
  }
  return chunks;
}

function predict(filter, left, above, corner) {
  if (filter < 4) return [0, left, above, (left + above) >> 1][filter];
  const [toLeft, toAbove, toCorner] = [left, above, corner].map((value) => Math.abs(left + above - corner - value));
  return toLeft <= toAbove && toLeft <= toCorner ? left : toAbove <= toCorner ? above : corner;
}

function pack(samples, depth) {
  if (depth === 16) return samples.flatMap((sample) => [sample >> 8, sample & 255]);
  const bytes = new Array(Math.ceil((samples.length * depth) / 8)).fill(0);
  for (const [i, sample] of samples.entries()) bytes[(i * depth) >> 3] |= sample << (8 - depth - ((i * depth) & 7));
  return bytes;
}

/** The filtered rows. `samplesAt(x, y)` gives a pixel's samples, and each row takes one of `filters` at random. */
export function scanlines({
  width,
  height,
  samplesAt,
  colorType = 6,
  depth = 8,
  interlaced = false,
  filters = [0, 1, 2, 3, 4],
}) {
  const next = random(width + height);
  const back = Math.ceil((CHANNELS[colorType] * depth) / 8);
  const lines = [];
  for (const pass of interlaced ? "1234567" : "0") {
    let above = [];
    for (let y = 0; y < height; y++) {
      const columns = [...Array(width).keys()].filter((x) => !interlaced || ADAM7[y % 8][x % 8] === pass);
      if (columns.length === 0) continue;
      const row = pack(
        columns.flatMap((x) => samplesAt(x, y)),
        depth,
      );
      const filter = filters[Math.floor(next() * filters.length)];
      const residuals = row.map(
        (byte, i) => byte - predict(filter, row[i - back] ?? 0, above[i] ?? 0, above[i - back] ?? 0),
      );
      lines.push(Buffer.from([filter, ...residuals]));
      above = row;
    }
  }
  return Buffer.concat(lines);
}

export function assemble({ width, height, colorType = 6, depth = 8, interlaced = false }, chunks) {
  const header = Buffer.concat([words(width, height), Buffer.from([depth, colorType, 0, 0, Number(interlaced)])]);
  return Buffer.concat([SIGNATURE, chunk("IHDR", header), ...chunks, chunk("IEND")]);
}

export function split(stream, size) {
  const count = Math.ceil(stream.length / size);
  return Array.from({ length: count }, (_, i) => chunk("IDAT", stream.subarray(i * size, (i + 1) * size)));
}

export const writePng = (picture, before = []) =>
  assemble(picture, [...before, chunk("IDAT", zlib.deflateSync(scanlines(picture)))]);

/** Frames have `colorAt`. With a `poster`, that is the picture for readers that do not animate, and is no frame. */
export function writeApng(canvas, frames, { plays = 0, poster = undefined } = {}) {
  const deflate = (frame) => zlib.deflateSync(scanlines({ ...canvas, ...frame, samplesAt: frame.colorAt }));
  const chunks = [chunk("acTL", words(frames.length, plays)), ...(poster ? [chunk("IDAT", deflate(poster))] : [])];
  let sequence = 0;
  for (const [i, frame] of frames.entries()) {
    const { left = 0, top = 0, width, height, delay = [1, 20], dispose = "none", blend = false } = frame;
    const ending = Buffer.from([["none", "background", "previous"].indexOf(dispose), Number(blend)]);
    chunks.push(
      chunk("fcTL", Buffer.concat([words(sequence++, width, height, left, top, (delay[0] << 16) | delay[1]), ending])),
    );
    const stream = deflate(frame);
    if (i === 0 && !poster) chunks.push(chunk("IDAT", stream));
    else
      for (const part of [stream.subarray(0, 5), stream.subarray(5)])
        chunks.push(chunk("fdAT", Buffer.concat([words(sequence++), part])));
  }
  return assemble(canvas, chunks);
}
