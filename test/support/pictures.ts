// Generated pictures, and the measures that tests compare them by.
import sharp from "sharp";

export const fromRgba = ({ data, width, height }) => sharp(data, { raw: { width, height, channels: 4 } });

/** The output of a sharp pipeline, as RGBA. */
export async function toRgba(image) {
  const { data, info } = await image.toColourspace("srgb").ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

/** Pixels from a function of `x` and `y` that gives `[red, green, blue, alpha = 255]`. */
export function paint(width, height, colorAt) {
  const data = new Uint8ClampedArray(width * height * 4);
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i += 4) {
      const [red, green, blue, alpha = 255] = colorAt(x, y);
      data[i] = red;
      data[i + 1] = green;
      data[i + 2] = blue;
      data[i + 3] = alpha;
    }
  }
  return { data: new Uint8Array(data.buffer), width, height };
}

/** Seeded numbers from 0 up to 1. */
export function random(seed) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** Something like a photo: slow waves of colour, hard edges and grain, with no symmetry. */
export function photo(width, height, { seed = 1, alpha = false } = {}) {
  const next = random(seed);
  const phase = next() * 6;
  return paint(width, height, (x, y) => {
    const light = (Math.floor(x / 37 + y / 91) % 2) * 30 + next() * 10;
    return [
      110 + 80 * Math.sin(x / 41 + y / 97 + phase) + light,
      105 + 70 * Math.sin(x / 83 - y / 31 + 2 * phase) + light,
      100 + 80 * Math.cos(x / 59 + y / 53 + 3 * phase) + light,
      alpha ? 140 + 200 * Math.sin(x / 23 + y / 29) : 255,
    ];
  });
}

/** PSNR and the largest error between two RGBA buffers. Colour counts as far as it is opaque. */
export function difference(a, b) {
  if (a.length !== b.length) throw new Error(`${a.length} bytes against ${b.length}`);
  let squares = 0;
  let largest = 0;
  for (let i = 0; i < a.length; i++) {
    const error = i % 4 === 3 ? a[i] - b[i] : (a[i] * a[i | 3] - b[i] * b[i | 3]) / 255;
    squares += error * error;
    largest = Math.max(largest, Math.abs(error));
  }
  return { psnr: 10 * Math.log10((255 * 255 * a.length * 0.75) / squares), largest };
}
