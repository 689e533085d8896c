// Table-based transforms from a device's colours (ICC.1:2022, sections 10.10 to 10.12).
import { dataView, hasText } from "../bytes.ts";
import { readCurve, readFixed, sampledCurve, samplesAt } from "./curves.ts";
import { CHANNELS, curvesStage, LAB_TO_XYZ, matrixStage, type Stage, scaling } from "./stages.ts";

const product = (numbers: readonly number[]) => numbers.reduce((total, it) => total * it, 1);

function readGrid(bytes: Uint8Array, offset: number, sizes: number[], sampleBytes: number): Stage {
  if (sizes.some((size) => !(size >= 2)) || (sampleBytes !== 1 && sampleBytes !== 2)) {
    throw new RangeError("A grid has an impossible shape.");
  }
  const count = product(sizes);
  const sample = samplesAt(bytes, offset, count * 3, sampleBytes);
  const nodes = new Uint16Array(count * 4);
  for (let node = 0; node < count; node++) {
    for (let channel = 0; channel < 3; channel++) nodes[node * 4 + channel] = sample(node * 3 + channel);
  }
  return { kind: "grid", grid: { sizes, nodes } };
}

/** `mft1` and `mft2`: curves, a grid, and curves. Their matrix is only for input in XYZ. */
function readLut(tag: Uint8Array, inputs: number, sampleBytes: 1 | 2): Stage[] {
  const view = dataView(tag);
  const [before, after] = sampleBytes === 1 ? [256, 256] : [view.getUint16(48), view.getUint16(50)];
  const curves = (offset: number, channels: number, points: number) =>
    curvesStage(
      Array.from({ length: channels }, (_, i) =>
        sampledCurve(tag, offset + i * points * sampleBytes, points, sampleBytes),
      ),
    );
  const sizes = Array<number>(inputs).fill(tag[10]);
  const start = sampleBytes === 1 ? 48 : 52;
  const gridStart = start + inputs * before * sampleBytes;
  const gridEnd = gridStart + product(sizes) * 3 * sampleBytes;
  return [curves(start, inputs, before), readGrid(tag, gridStart, sizes, sampleBytes), curves(gridEnd, 3, after)];
}

function readCurves(bytes: Uint8Array, channels: number): Stage {
  let offset = 0;
  return curvesStage(
    Array.from({ length: channels }, () => {
      const { curve, length } = readCurve(bytes.subarray(offset));
      offset += Math.ceil(length / 4) * 4;
      return curve;
    }),
  );
}

function readMatrix(bytes: Uint8Array): Stage {
  const numbers = readFixed(bytes, 0, 12);
  return matrixStage(CHANNELS.map((y) => [...numbers.slice(3 * y, 3 * y + 3), numbers[9 + y]]));
}

/** `mAB`: A curves, a grid, M curves, a matrix and B curves. A part whose offset is 0 is absent. */
function readAToB(tag: Uint8Array, inputs: number): Stage[] {
  const part = (field: number, read: (bytes: Uint8Array) => Stage) => {
    const offset = dataView(tag).getUint32(field);
    return offset ? [read(tag.subarray(offset))] : [];
  };
  const grid = part(24, (bytes) => readGrid(bytes, 20, [...bytes.subarray(0, inputs)], bytes[16]));
  if (inputs !== 3 && !grid.length) throw new RangeError("Nothing takes the inks to three channels.");
  return [
    ...part(28, (bytes) => readCurves(bytes, inputs)),
    ...grid,
    ...part(20, (bytes) => readCurves(bytes, 3)),
    ...part(16, readMatrix),
    ...part(12, (bytes) => readCurves(bytes, 3)),
  ];
}

/** Tables give fractions of a range that depends on the connection space (section 6.3.4). */
function toXyz(isLab: boolean, isLegacy: boolean): Stage[] {
  if (!isLab) return [matrixStage(scaling(CHANNELS.map(() => 65535 / 32768)))];
  const stretch = isLegacy ? 65535 / 65280 : 1;
  return [matrixStage(scaling([100 * stretch, 255 * stretch, 255 * stretch], [0, -128, -128])), ...LAB_TO_XYZ];
}

/** The stages from a device's colours to XYZ. */
export function readTable(tag: Uint8Array, inputs: number, isLab: boolean): Stage[] {
  if (tag[8] !== inputs || tag[9] !== 3) throw new RangeError("A table has the wrong number of channels.");
  if (hasText(tag, 0, "mft1")) return [...readLut(tag, inputs, 1), ...toXyz(isLab, false)];
  if (hasText(tag, 0, "mft2")) return [...readLut(tag, inputs, 2), ...toXyz(isLab, true)];
  if (hasText(tag, 0, "mAB ")) return [...readAToB(tag, inputs), ...toXyz(isLab, false)];
  throw new RangeError("A table is of no known type.");
}
