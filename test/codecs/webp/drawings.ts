// Pictures of each kind that the lossless encoder treats in its own way. Browser tests use them too, so no sharp.

/** A whole number that looks random, from some others. */
export const hash = (...values) =>
  values.reduce((sum, value) => Math.imul(sum ^ (sum >>> 15) ^ value, 0x2c1b3c6d) + 1, 7) >>> 8;

const colorOf = (n) => [hash(n, 1) & 255, hash(n, 2) & 255, hash(n, 3) & 255];
const wave = (x, y) => 120 + 90 * Math.sin(x / 17 + y / 29);
const indexed = (count) => (x, y, seed) => colorOf(hash(x >> 1, y % 9, seed) % count);

export const KINDS = {
  flat: (_, __, seed) => colorOf(seed),
  noise: (x, y, seed) => [...colorOf(hash(x, y, seed)), hash(y, x, seed) & 255],
  photo: (x, y, seed) =>
    [wave(x, y), wave(y, x), wave(x, -y)].map((level, i) => level + (hash(x, y, seed) % (3 + (y >> 3))) + i),
  gray: (x, y, seed) => Array(3).fill(wave(x, y) + (hash(x, y, seed) % 4)),
  text: (x, y, seed) => {
    const letter = hash(x >> 3, y >> 4, seed) % 12;
    return hash(letter, x & 7, y & 15) % 3 ? [250, 250, 250] : colorOf(hash(letter, x & 7, y & 15));
  },
  cutout: (x, y, seed) => [wave(x, y), wave(y, x), seed & 255, Math.max(0, 400 * Math.sin(x / 9) * Math.cos(y / 7))],
  two: indexed(2),
  four: indexed(4),
  sixteen: indexed(16),
  many: indexed(256),
  tooMany: indexed(257),
};

export function draw(kind, width, height, seed = 1) {
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let i = 0; i < width * height; i++) data.set(KINDS[kind](i % width, Math.floor(i / width), seed), i * 4);
  return { data: new Uint8Array(data.buffer), width, height };
}

/** Frames, one under another. Each is the last with a rectangle, which may be empty, drawn anew. */
export function film(kind, width, height, patches) {
  const frames = [draw(kind, width, height).data];
  for (const [n, patch] of patches.entries()) {
    const frame = frames.at(-1).slice();
    const fresh = draw(patch.kind, width, height, n + 2).data;
    for (let y = patch.top; y < Math.min(height, patch.top + patch.height); y++) {
      const [start, end] = [patch.left, patch.left + patch.width].map((x) => (y * width + Math.min(x, width)) * 4);
      frame.set(fresh.subarray(start, end), start);
    }
    frames.push(frame);
  }
  return { data: Uint8Array.from(frames.flatMap((frame) => [...frame])), width, height };
}
