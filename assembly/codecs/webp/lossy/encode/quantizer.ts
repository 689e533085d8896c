// How finely each segment is quantised, and what an error in each coefficient is worth.
import { create } from "../../../../memory";
import { lookUp, MAX_QUANTIZER_INDEX, Steps } from "../residual";
import { CHROMA, LUMA_DC, LUMA_WHOLE } from "../syntax";
import { AC_STEPS } from "../tables";
import { FRACTION_BITS } from "../transform";
import { BIT } from "./rates";
import {
  CHROMA_AC_STEP,
  CHROMA_DC_STEP,
  CHROMA_WEIGHT,
  DC_BLOCK_AC_STEP,
  DC_BLOCK_AC_WEIGHT,
  DC_BLOCK_DC_STEP,
  DC_BLOCK_DC_WEIGHT,
  FILTER_LEVEL_PER_STEP,
  LUMA_DC_STEP,
  LUMA_DC_WEIGHT,
  LUMA_FALLOFF,
} from "./tuning";

/** More than this would overflow the savings that block.ts works out. */
const MAX_WEIGHT: i16 = 2560;

/** For each coefficient, its frequencies across and down, added. */
const FREQUENCY = memory.data<u8>([0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6]);

/** For one type of block. Each pair of vectors has a lane for each coefficient. */
@unmanaged
export class Quantizer extends Steps {
  /** The steps at the forward transform's scale, 2^18 over each, and 2^15 over each. */
  units: v128;
  lowerUnits: v128;
  reciprocals: v128;
  lowerReciprocals: v128;
  fractions: v128;
  lowerFractions: v128;
  /** The rate that an error of one step is worth, in the current macroblock. */
  weights: v128;
  lowerWeights: v128;
  /** The same, as floats, for a macroblock whose worth is 1. */
  plainWeights: v128;
  plainWeights1: v128;
  plainWeights2: v128;
  plainWeights3: v128;

  prepare(type: u32, dcIndex: i32, acIndex: i32): void {
    this.set(type, dcIndex, acIndex);
    for (let i: u32 = 0; i < 16; i++) {
      const lane = changetype<usize>(this) + 2 * i;
      const step = <i32>load<u16>(lane);
      // The DC block has no bits to spare for fractions, and its transform doubles its coefficients once more.
      const unit = type == LUMA_DC ? step : step << FRACTION_BITS;
      const size = type == LUMA_DC ? <f32>step / 2 : <f32>step;
      store<u16>(lane, unit, offsetof<Quantizer>("units"));
      store<u16>(lane, min(((1 << 18) + unit / 2) / unit, 32767), offsetof<Quantizer>("reciprocals"));
      store<u16>(lane, ((1 << 15) + unit / 2) / unit, offsetof<Quantizer>("fractions"));
      const weight = size * size * visibility(type, load<u8>(FREQUENCY + i)) * <f32>BIT;
      store<f32>(lane + 2 * i, weight, offsetof<Quantizer>("plainWeights"));
    }
  }

  /** `worth` is the bits that a squared error of 1 in a coefficient is worth. */
  weigh(worth: f32): void {
    const scale = f32x4.splat(worth);
    this.weights = scaled(this.plainWeights, this.plainWeights1, scale);
    this.lowerWeights = scaled(this.plainWeights2, this.plainWeights3, scale);
  }
}

// @inline
function scaled(low: v128, high: v128, scale: v128): v128 {
  const weights = i16x8.narrow_i32x4_s(
    i32x4.trunc_sat_f32x4_s(f32x4.mul(low, scale)),
    i32x4.trunc_sat_f32x4_s(f32x4.mul(high, scale)),
  );
  return i16x8.min_s(weights, i16x8.splat(MAX_WEIGHT));
}

/** How much an error shows at a frequency, next to other frequencies and planes. */
function visibility(type: u32, frequency: i32): f32 {
  if (type == LUMA_DC) return frequency ? DC_BLOCK_AC_WEIGHT : DC_BLOCK_DC_WEIGHT;
  if (type == CHROMA) return CHROMA_WEIGHT;
  return frequency ? Mathf.pow(LUMA_FALLOFF, <f32>(frequency - 1)) : LUMA_DC_WEIGHT;
}

/** The quantiser index whose AC step is nearest. */
function indexFor(step: f32): i32 {
  let index = 0;
  while (index < MAX_QUANTIZER_INDEX && <f32>(lookUp(AC_STEPS, index) + lookUp(AC_STEPS, index + 1)) < 2 * step)
    index++;
  return index;
}

/** How the indices of other coefficients differ from that of luma's AC, in every segment. */
@unmanaged
export class Offsets {
  lumaDc: i32;
  dcBlockDc: i32;
  dcBlockAc: i32;
  chromaDc: i32;
  chromaAc: i32;

  set(step: f32): void {
    this.lumaDc = offsetFor(step, LUMA_DC_STEP);
    this.dcBlockDc = offsetFor(step, DC_BLOCK_DC_STEP);
    this.dcBlockAc = offsetFor(step, DC_BLOCK_AC_STEP);
    this.chromaDc = offsetFor(step, CHROMA_DC_STEP);
    this.chromaAc = offsetFor(step, CHROMA_AC_STEP);
  }
}

function offsetFor(step: f32, ratio: f32): i32 {
  return min(max(indexFor(step * ratio) - indexFor(step), -15), 15);
}

@unmanaged
export class Segment {
  index: i32;
  filterLevel: i32;
  luma: Quantizer;
  lumaDc: Quantizer;
  chroma: Quantizer;
  /** The mean grade of its macroblocks, and how many have been coded. */
  grade: f32;
  macroblocks: u32;

  allocate(): void {
    this.luma = create<Quantizer>();
    this.lumaDc = create<Quantizer>();
    this.chroma = create<Quantizer>();
  }

  set(step: f32, offsets: Offsets): void {
    const index = indexFor(step);
    this.index = index;
    this.filterLevel = min(max(<i32>(step * FILTER_LEVEL_PER_STEP), 1), 63);
    this.luma.prepare(LUMA_WHOLE, index + offsets.lumaDc, index);
    this.lumaDc.prepare(LUMA_DC, index + offsets.dcBlockDc, index + offsets.dcBlockAc);
    this.chroma.prepare(CHROMA, index + offsets.chromaDc, index + offsets.chromaAc);
  }
}
