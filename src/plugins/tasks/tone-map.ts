// Brings HDR (ITU-R BT.2100) into 8 bits with sRGB's curve. The primaries stay as they are.
import { linearToSrgb } from "../../image/icc/stages.ts";

/** Transfer characteristics in ITU-T H.273. */
const [PQ, HLG] = [16, 18];

export const isHdr = (transfer: number | undefined): boolean => transfer === PQ || transfer === HLG;

/** In nits: paper white by BT.2408, and the display that HLG is defined on, which also stands in for an unknown peak. */
const WHITE = 203;
const USUAL_PEAK = 1000;
const HLG_SYSTEM_GAMMA = 1.2;
/** Light up to this share of white is left alone. The rest, up to the peak, is rolled into what remains. */
const KNEE = 0.5;
const LIGHT_STEPS = 2 ** 14;

function pqToNits(signal: number): number {
  const power = signal ** (32 / 2523);
  return 10_000 * (Math.max(power - 107 / 128, 0) / (2413 / 128 - (2392 / 128) * power)) ** (8192 / 1305);
}

function hlgToScene(signal: number): number {
  return signal <= 0.5 ? signal ** 2 / 3 : (Math.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
}

/** Reinhard's curve above the knee. Both arguments are in whites. */
function rollOff(light: number, peak: number): number {
  if (light <= KNEE || peak <= 1) return Math.min(light, 1);
  const [over, most] = [light, peak].map((value) => (value - KNEE) / (1 - KNEE));
  return Math.min(KNEE + ((1 - KNEE) * over * (1 + over / most ** 2)) / (1 + over), 1);
}

/** Gives the function that maps a row. A pixel is scaled as its brightest channel is, which keeps its hue. */
export function createToneMapper(transfer: number, depth: number, peak = USUAL_PEAK) {
  const most = 2 ** depth - 1;
  const isPq = transfer === PQ;
  const light = Float32Array.from({ length: most + 1 }, (_, code) => (isPq ? pqToNits : hlgToScene)(code / most));
  const gains = light.map((value) => {
    const nits = isPq ? value : USUAL_PEAK * value ** HLG_SYSTEM_GAMMA;
    return value && (LIGHT_STEPS * rollOff(nits / WHITE, (isPq ? peak : USUAL_PEAK) / WHITE)) / value;
  });
  const levels = Uint8ClampedArray.from({ length: LIGHT_STEPS + 1 }, (_, at) => 255 * linearToSrgb(at / LIGHT_STEPS));

  return (to: Uint8Array, from: ArrayLike<number>): void => {
    for (let i = 0; i < from.length; i += 4) {
      const gain = gains[Math.max(from[i], from[i + 1], from[i + 2])];
      for (let channel = i; channel < i + 3; channel++) to[channel] = levels[(light[from[channel]] * gain + 0.5) | 0];
      to[i + 3] = (from[i + 3] * 255) / most + 0.5;
    }
  };
}
