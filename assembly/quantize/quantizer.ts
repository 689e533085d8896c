// The steps of quantising, in the order that they are called.
import { create } from "../memory";
import { Clusters } from "./clusters";
import { Dither } from "./dither";
import { Histogram } from "./histogram";

/** Past this, sharing searches would show as noise. */
const MOST_DROPPED_BITS: u32 = 2;

@unmanaged
class Quantizer {
  histogram: Histogram;
  clusters: Clusters;
  dither: Dither;
  width: usize;
}

export function createQuantizer(width: u32, height: u32): usize {
  const quantizer = create<Quantizer>();
  quantizer.histogram = Histogram.create(width * height);
  quantizer.clusters = Clusters.create(quantizer.histogram);
  quantizer.dither = Dither.create(width);
  quantizer.width = width;
  return changetype<usize>(quantizer);
}

export function countShades(state: usize, from: usize, stride: usize, rows: usize): void {
  const quantizer = changetype<Quantizer>(state);
  for (; rows > 0; rows--, from += stride) quantizer.histogram.addRow(from, quantizer.width);
}

/** Returns false if the picture has no more colours than `most`, and then they are the palette. */
export function divideShades(state: usize, most: u32): bool {
  const quantizer = changetype<Quantizer>(state);
  const histogram = quantizer.histogram;
  if (histogram.count > most) quantizer.clusters.divide(most);
  else for (let i: u32 = 0; i < histogram.count; i++) quantizer.dither.addToPalette(histogram.at(i).color);
  return histogram.count > most;
}

export function refinePalette(state: usize): void {
  changetype<Quantizer>(state).clusters.refine();
}

export function settlePalette(state: usize): void {
  const quantizer = changetype<Quantizer>(state);
  quantizer.dither.setPrecision(min(quantizer.histogram.droppedBits, MOST_DROPPED_BITS));
  for (let i: u32 = 0; i < quantizer.clusters.count; i++) quantizer.dither.addToPalette(quantizer.clusters.colorOf(i));
}

export function ditherRows(state: usize, rows: usize, stride: usize, count: usize): void {
  for (; count > 0; count--, rows += stride) changetype<Quantizer>(state).dither.mapRow(rows);
}
