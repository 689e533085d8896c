// Overlapping discs with sizes in a power law, which have much the same statistics as photos.
import sharp from "sharp";

const SMALLEST_RADIUS = 3;
const PIXELS_A_LEAF = 24;

/** A PNG. Each seed gives another picture. */
export function deadLeaves(width, height, seed = 1) {
  let state = seed;
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 1) / 2 ** 32;
  };
  const leaves = Array.from({ length: (width * height) / PIXELS_A_LEAF }, () => {
    const light = 30 + random() * 170;
    const color = [50, 35, 50].map((spread) => Math.round(light + random() * spread));
    const place = `cx="${random() * width}" cy="${random() * height}" r="${SMALLEST_RADIUS / Math.sqrt(random())}"`;
    return `<circle ${place} fill="rgb(${color})" opacity="${0.2 + random() * 0.6}"/>`;
  });
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${leaves.join("")}</svg>`;
  return sharp(Buffer.from(svg)).flatten({ background: "gray" }).png().toBuffer();
}
