// A profile's curves (ICC.1:2022, sections 10.6 and 10.18). Readers throw on what is damaged or cut short.
import { dataView, hasText } from "../bytes.ts";
import { type Curve, clampUnit, unchanged } from "./stages.ts";

/** By the type of function. */
const PARAMETER_COUNTS = [1, 3, 4, 5, 7];

/** Reads `count` s15Fixed16 numbers. */
export function readFixed(bytes: Uint8Array, offset: number, count: number): number[] {
  const view = dataView(bytes);
  return Array.from({ length: count }, (_, i) => view.getInt32(offset + 4 * i) / 65536);
}

/** Gives samples of 1 or 2 bytes by their index, from 0 to 65535. */
export function samplesAt(bytes: Uint8Array, offset: number, count: number, sampleBytes: number) {
  if (offset + count * sampleBytes > bytes.length) throw new RangeError("A table is cut short.");
  // The first byte is also the last of a one-byte sample, and repeating it scales that sample exactly.
  return (index: number): number =>
    (bytes[offset + index * sampleBytes] << 8) | bytes[offset + (index + 1) * sampleBytes - 1];
}

export function sampledCurve(bytes: Uint8Array, offset: number, count: number, sampleBytes: number): Curve {
  if (count < 2) throw new RangeError("A curve has too few points.");
  const sample = samplesAt(bytes, offset, count, sampleBytes);
  return (value) => {
    const position = value * (count - 1);
    const index = Math.min(Math.floor(position), count - 2);
    return (sample(index) + (sample(index + 1) - sample(index)) * (position - index)) / 65535;
  };
}

function parametricCurve(type: number, [gamma, a = 1, b = 0, c = 0, d = 0, e = 0, f = 0]: number[]): Curve {
  if (!(gamma > 0)) throw new RangeError("A curve has no slope.");
  const power = (value: number) => Math.max(0, a * value + b) ** gamma;
  if (type <= 2) return (value) => clampUnit(power(value) + c);
  return (value) => clampUnit(value >= d ? power(value) + e : c * value + f);
}

/** The curve at the start of `bytes`, and how many bytes it takes. */
export function readCurve(bytes: Uint8Array): { curve: Curve; length: number } {
  const view = dataView(bytes);
  if (hasText(bytes, 0, "curv")) {
    const count = view.getUint32(8);
    const length = 12 + 2 * count;
    if (count === 0) return { curve: unchanged, length };
    if (count === 1) return { curve: parametricCurve(0, [view.getUint16(12) / 256]), length };
    return { curve: sampledCurve(bytes, 12, count, 2), length };
  }
  const type = view.getUint16(8);
  const count = PARAMETER_COUNTS[type];
  if (!hasText(bytes, 0, "para") || !count) throw new RangeError("A curve is of no known type.");
  return { curve: parametricCurve(type, readFixed(bytes, 12, count)), length: 12 + 4 * count };
}
