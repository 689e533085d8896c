// Paints a few landscapes, and saves them as large as a camera would.
import fs from "node:fs";
import path from "node:path";
import { pipeline } from "../dist/index.js";

const SCENES = {
  "sunset.jpg": { width: 3000, height: 2000, sky: [70, 50, 130], horizon: [255, 150, 60], land: [40, 20, 45] },
  "meadow.jpg": { width: 2000, height: 3000, sky: [60, 130, 225], horizon: [205, 228, 245], land: [50, 125, 35] },
  "night.jpg": { width: 4000, height: 1400, sky: [4, 6, 24], horizon: [35, 55, 105], land: [4, 8, 14] },
};
const RIDGES = 5;
const GRAIN = 12;

/** How far down the picture a ridge is, from 0 to 1. Each wave is shorter and lower than the last. */
function ridgeAt(across, ridge) {
  let down = 0.45 + 0.1 * ridge;
  for (let wave = 1; wave < 200; wave *= 2.1) down += (0.05 / wave) * Math.sin(wave * (6 * across + 11 * ridge + 3));
  return down;
}

function paint({ width, height, sky, horizon, land }) {
  const data = new Uint8ClampedArray(width * height * 4).fill(255);
  const ridges = Array.from({ length: RIDGES }, (_, ridge) =>
    Float32Array.from({ length: width }, (_, x) => ridgeAt(x / height, ridge) * height),
  );
  let seed = 1;
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      let nearness = RIDGES;
      while (nearness > 0 && y < ridges[nearness - 1][x]) nearness--;
      const color = nearness ? land : sky;
      const haze = nearness ? 0.6 * (1 - nearness / RIDGES) : Math.min((2 * y) / height, 1);
      seed = (Math.imul(seed, 1664525) + 1013904223) | 0;
      const grain = (seed / 2 ** 32) * GRAIN;
      for (let i = 0; i < 3; i++) data[at + i] = color[i] + (horizon[i] - color[i]) * haze + grain;
    }
  }
  return { data, width, height };
}

/** Gives back the folder. */
export async function writeSamples(folder) {
  fs.mkdirSync(folder, { recursive: true });
  const camera = pipeline().compress({ format: "jpeg", quality: 92 });
  for (const [name, scene] of Object.entries(SCENES)) {
    fs.writeFileSync(path.join(folder, name), (await camera.run(paint(scene))).bytes);
  }
  return folder;
}
