import { Brush } from "./brush.ts";
import type { SampleName } from "./names.ts";
import { aurora, balloons, dahlia, dunes, forest, lake, lights } from "./scenes.ts";

interface Scene {
  paint(brush: Brush): void;
  seed: number;
  width?: number;
  height?: number;
}

const SCENES: Record<SampleName, Scene> = {
  "lake-at-dusk.jpg": { paint: lake, seed: 11 },
  "balloons.jpg": { paint: balloons, seed: 5 },
  "aurora.jpg": { paint: aurora, seed: 8 },
  "dunes.jpg": { paint: dunes, seed: 3, width: 1000, height: 1500 },
  "misty-forest.jpg": { paint: forest, seed: 21 },
  "city-lights.jpg": { paint: lights, seed: 2 },
  "dahlia.png": { paint: dahlia, seed: 1, width: 1000, height: 1000 },
};

/** About what a phone's camera uses. */
const CAMERA_QUALITY = 0.95;

/** The browser encodes it, so pixmill meets it as it would any other file. */
export async function drawSample(name: SampleName, pixelsPerUnit?: number): Promise<File> {
  const { paint, seed, width = 1500, height = 1000 } = SCENES[name];
  const isPhoto = name.endsWith(".jpg");
  const scale = pixelsPerUnit ?? (isPhoto ? 2 : 1);
  const canvas = new OffscreenCanvas(width * scale, height * scale);
  const brush = new Brush(canvas, scale, seed);
  paint(brush);
  brush.context.globalCompositeOperation = "source-over";
  if (isPhoto) brush.grain();
  const type = isPhoto ? "image/jpeg" : "image/png";
  return new File([await canvas.convertToBlob({ type, quality: CAMERA_QUALITY })], name, { type });
}
