// What CMYK with no profile is taken to mean: a model of offset printing on coated paper. A tint is a mix of bare
// paper and solid overprints, each by the area that it covers (Neugebauer). Mixing them as sRGB codes, not as light,
// stands in for the spread of dots and the scatter of light in paper (Yule and Nielsen).
import { CHANNELS, clampUnit, curvesStage, type Stage, srgbToLinear } from "./stages.ts";

/** Solid overprints, indexed by the bits CMYK. A code under 0 is a colour that sRGB cannot show. */
const OVERPRINTS = [
  [255, 255, 255], // paper
  [35, 31, 32], // K
  [255, 240, 0], // Y
  [28, 25, 0], // YK
  [236, 0, 140], // M
  [35, 0, 0], // MK
  [237, 28, 36], // MY
  [33, 0, 0], // MYK
  [-60, 174, 239], // C
  [0, 18, 32], // CK
  [-20, 166, 81], // CY
  [0, 18, 0], // CYK
  [46, 49, 146], // CM
  [0, 0, 5], // CMK
  [54, 54, 57], // CMY
  [0, 0, 0], // CMYK
];

const INKS = [0, 1, 2, 3];
const SIDE = 9;
/** Nodes are stored with this much room below 0, so that clipping comes after interpolation. */
const FLOOR = 64;
const RANGE = 255 + FLOOR;

function pressStages(): Stage[] {
  const nodes = new Uint16Array(SIDE ** 4 * 4);
  for (const channel of CHANNELS) {
    // Spreads one ink at a time, from its two ends to all of its tints.
    let codes = OVERPRINTS.map((color) => color[channel]);
    for (const ink of INKS) {
      const stride = 2 ** (3 - ink);
      const ends = codes;
      codes = Array.from({ length: (ends.length / 2) * SIDE }, (_, i) => {
        const bare = Math.floor(i / stride / SIDE) * 2 * stride + (i % stride);
        const tint = (Math.floor(i / stride) % SIDE) / (SIDE - 1);
        return ends[bare] + (ends[bare + stride] - ends[bare]) * tint;
      });
    }
    for (const [node, code] of codes.entries()) nodes[node * 4 + channel] = ((code + FLOOR) / RANGE) * 65535;
  }
  const toLight = (value: number) => srgbToLinear(clampUnit((value * RANGE - FLOOR) / 255));
  return [{ kind: "grid", grid: { sizes: INKS.map(() => SIDE), nodes } }, curvesStage(CHANNELS.map(() => toLight))];
}

let stages: Stage[] | undefined;

export function assumedPress(): Stage[] {
  stages ??= pressStages();
  return stages;
}
