// Writes Evan Wallace's ThumbHash format: a few cosine terms of lightness, two opponent colours and alpha.
import type { Size } from "../../image/shape.ts";
import type { Terms } from "./miniature.ts";

const [LIGHTNESS, YELLOW, RED, ALPHA] = [0, 1, 2, 3];

/** The terms of the four channels, with the picture laid over its own mean colour. */
function opponentTerms(terms: Terms): (across: number, down: number) => number[] {
  const mean = terms(0, 0);
  return (across, down) => {
    const term = terms(across, down);
    const uncovered = (across || down ? 0 : 1) - term[3];
    const [red, green, blue] = [0, 1, 2].map((i) => term[i] + (uncovered * mean[i]) / (mean[3] || 1));
    return [(red + green + blue) / 3, (red + green) / 2 - blue, red - green, term[3]];
  };
}

export function thumbHashOf(terms: Terms, { width, height }: Size, alpha: boolean): Uint8Array {
  const termAt = opponentTerms(terms);
  /** The varying terms of a channel that lie in a triangle of frequencies, and the largest of them. */
  function waves(channel: number, columns: number, rows: number) {
    const values: number[] = [];
    for (let down = 0; down < rows; down++) {
      for (let across = down ? 0 : 1; across / columns + down / rows < 1 - 1e-9; across++) {
        values.push(termAt(across, down)[channel]);
      }
    }
    return { values, peak: Math.max(...values.map(Math.abs)) };
  }

  const isWide = width > height;
  const long = alpha ? 5 : 7;
  const short = Math.max(Math.round((long * Math.min(width, height)) / Math.max(width, height)), 1);
  const [columns, rows] = (isWide ? [long, short] : [short, long]).map((count) => Math.max(count, 3));
  const channels = [waves(LIGHTNESS, columns, rows), waves(YELLOW, 3, 3), waves(RED, 3, 3)];
  if (alpha) channels.push(waves(ALPHA, 5, 5));

  const bytes: number[] = [];
  let length = 0;
  /** Appends a value from 0 to 1, lowest bit first. */
  function put(bits: number, value: number): void {
    const code = Math.round(Math.min(Math.max(value, 0), 1) * (2 ** bits - 1));
    for (let bit = 0; bit < bits; bit++, length++) bytes[length >> 3] |= ((code >> bit) & 1) << (length & 7);
  }
  const signed = (value: number) => (value + 1) / 2;

  const mean = termAt(0, 0);
  put(6, mean[LIGHTNESS]);
  put(6, signed(mean[YELLOW]));
  put(6, signed(mean[RED]));
  put(5, channels[LIGHTNESS].peak);
  put(1, Number(alpha));
  put(3, short / 7);
  put(6, channels[YELLOW].peak);
  put(6, channels[RED].peak);
  put(1, Number(isWide));
  if (alpha) {
    put(4, mean[ALPHA]);
    put(4, channels[ALPHA].peak);
  }
  for (const { values, peak } of channels) for (const value of values) put(4, signed(value / (peak || 1)));
  return Uint8Array.from(bytes);
}
