// Writes the ICC profile that a file's code points (ITU-T H.273) stand for, so that they take the same path as one.
import type { Cicp } from "../codecs/heif/header.ts";
import { CHANNELS, D50 } from "../image/icc/stages.ts";
import { fixed, tag, word, writeMatrixProfile } from "../image/icc/write.ts";

type Vector = readonly number[];

const D65 = [0.3127, 0.329];
const ILLUMINANT_C = [0.31, 0.316];
const P3 = [0.68, 0.32, 0.265, 0.69, 0.15, 0.06];
const SMPTE_C = [0.63, 0.34, 0.31, 0.595, 0.155, 0.07];

/** Each has a name, and the x and y of red, green, blue and white. Any other is taken for sRGB's, as in browsers. */
const PRIMARIES: Record<number, [string, ...number[]]> = {
  1: ["Rec. 709", 0.64, 0.33, 0.3, 0.6, 0.15, 0.06, ...D65],
  4: ["NTSC", 0.67, 0.33, 0.21, 0.71, 0.14, 0.08, ...ILLUMINANT_C],
  5: ["PAL", 0.64, 0.33, 0.29, 0.6, 0.15, 0.06, ...D65],
  6: ["SMPTE C", ...SMPTE_C, ...D65],
  7: ["SMPTE C", ...SMPTE_C, ...D65],
  8: ["Film", 0.681, 0.319, 0.243, 0.692, 0.145, 0.049, ...ILLUMINANT_C],
  9: ["Rec. 2020", 0.708, 0.292, 0.17, 0.797, 0.131, 0.046, ...D65],
  11: ["DCI-P3", ...P3, 0.314, 0.351],
  12: ["Display P3", ...P3, ...D65],
  22: ["EBU 3213", 0.63, 0.34, 0.295, 0.605, 0.155, 0.077, ...D65],
};

/** Plain powers. Browsers show video's curves as sRGB's, and HDR has been given that curve by then. */
const GAMMAS: Record<number, number> = { 4: 2.2, 5: 2.8, 8: 1, 17: 2.6 };
const SRGB_CURVE = [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045];

/** From XYZ to the cones of Bradford's adaptation, by columns. */
const CONES = [
  [0.8951, -0.7502, 0.0389],
  [0.2664, 1.7135, -0.0685],
  [-0.1614, 0.0367, 1.0296],
];

const mix = (columns: Vector[], weights: Vector) =>
  CHANNELS.map((row) => columns.reduce((sum, column, i) => sum + column[row] * weights[i], 0));

const determinant = ([a, b, c]: Vector[]) =>
  CHANNELS.reduce((sum, i) => sum + a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]), 0);

/** The weights that mix to `sum`, by Cramer's rule. */
const unmix = (columns: Vector[], sum: Vector) =>
  CHANNELS.map((i) => determinant(columns.with(i, sum)) / determinant(columns));

/** The XYZ of red, green and blue under D50. */
function colorants(points: Vector): Vector[] {
  const toXyz = (x: number, y: number) => [x / y, 1, (1 - x - y) / y];
  const [white, ...primaries] = [6, 0, 2, 4].map((at) => toXyz(points[at], points[at + 1]));
  const [from, to] = [mix(CONES, white), mix(CONES, D50)];
  return unmix(primaries, white).map((share, i) => {
    const adapted = mix(CONES, primaries[i]).map((cone, j) => (share * cone * to[j]) / from[j]);
    return unmix(CONES, adapted);
  });
}

/** Nothing, for sRGB. */
export function profileOf({ primaries, transfer }: Cicp): Uint8Array | undefined {
  const known = PRIMARIES[primaries] ?? PRIMARIES[1];
  const gamma = GAMMAS[transfer];
  if (known === PRIMARIES[1] && !gamma) return;
  const [name, ...points] = known;
  const curve = gamma ? tag("para", word(0), fixed([gamma])) : tag("para", word(3 << 16), fixed(SRGB_CURVE));
  return writeMatrixProfile(gamma ? `${name}, gamma ${gamma}` : name, colorants(points), curve);
}
