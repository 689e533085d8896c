// Seeded drawings that stand in for real pictures.
import sharp from "sharp";

const SMALLEST_RADIUS = 3;
const PIXELS_A_LEAF = 24;

function seeded(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 1) / 2 ** 32;
  };
}

export function svg(width, height, shapes) {
  return Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${shapes}</svg>`);
}

/** A PNG of overlapping discs with sizes in a power law, which have much the same statistics as photos. */
export function deadLeaves(width, height, seed = 1) {
  const random = seeded(seed);
  const leaves = Array.from({ length: (width * height) / PIXELS_A_LEAF }, () => {
    const light = 30 + random() * 170;
    const color = [50, 35, 50].map((spread) => Math.round(light + random() * spread));
    const place = `cx="${random() * width}" cy="${random() * height}" r="${SMALLEST_RADIUS / Math.sqrt(random())}"`;
    return `<circle ${place} fill="rgb(${color})" opacity="${0.2 + random() * 0.6}"/>`;
  });
  return sharp(svg(width, height, leaves.join("")), { unlimited: true })
    .flatten({ background: "gray" })
    .png()
    .toBuffer();
}

/** What a camera would see of the leaves: softer than they are, and with its sensor's grain. */
export async function photograph(width, height) {
  const [softness, grain] = [4, 9];
  const leaves = await deadLeaves(width / softness, height / softness);
  const data = await sharp(leaves).resize(width, height).raw().toBuffer();
  const levels = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
  const random = seeded(1);
  for (let i = 0; i < levels.length; i += 3) {
    const noise = (random() - random()) * grain;
    for (let channel = 0; channel < 3; channel++) levels[i + channel] += noise;
  }
  return sharp(data, { raw: { width, height, channels: 3 } });
}

/** Flat panels with lines of made-up letters, so that it needs no font. */
export function screenshot(width, height) {
  const random = seeded(1);
  const pick = (list) => list[Math.floor(random() * list.length) % list.length];
  const curve = () => `q${[8, 12, 8, 12].map((reach) => Math.round((random() - 0.5) * reach))}`;
  const letters = Array.from({ length: 40 }, () => curve() + curve() + curve());
  const [panelWidth, panelHeight, margin] = [480, 360, 24];
  const shapes = [];
  for (let top = 0; top < height; top += panelHeight) {
    for (let left = 0; left < width; left += panelWidth) {
      const [paper, ink] = [pick(["#fff", "#f3f4f6", "#e8f0fe"]), pick(["#111", "#1a56db", "#555"])];
      shapes.push(`<rect x="${left}" y="${top}" width="${panelWidth}" height="${panelHeight}" fill="${paper}"/>`);
      for (let y = top + margin; y < top + panelHeight - margin; y += margin) {
        const length = Math.floor((random() * (panelWidth - 2 * margin)) / 10);
        const line = Array.from({ length }, (_, i) => `M${left + margin + i * 10} ${y}${pick(letters)}`);
        shapes.push(`<path d="${line.join("")}" fill="none" stroke="${ink}" stroke-width="1.5"/>`);
      }
    }
  }
  return sharp(svg(width, height, shapes.join(""))).removeAlpha();
}
