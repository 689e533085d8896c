// From quantised levels to samples (RFC 6386, section 14). Levels lie like coefficients, a block after another.
import { DC_BLOCK } from "./neighbors";
import { CHROMA, LUMA_DC } from "./syntax";
import { AC_STEPS, DC_STEPS } from "./tables";
import { BLOCK, LUMA_BLOCKS, TILE_BLOCKS } from "./tile";
import { addFlatResidual, addResidual, COEFFICIENTS, walshHadamard } from "./transform";

/** A macroblock's 25 blocks, and room for the DCs that the last of them gives. */
export const LEVELS: u32 = (DC_BLOCK + 2) * COEFFICIENTS;
export const MAX_QUANTIZER_INDEX = 127;

// @inline
export function lookUp(table: usize, index: i32): i32 {
  return load<u16>(table + 2 * min(max(index, 0), MAX_QUANTIZER_INDEX));
}

/** The step of each coefficient of one type of block. */
@unmanaged
export class Steps {
  upper: v128;
  lower: v128;

  /** Section 14.1. */
  set(type: u32, dcIndex: i32, acIndex: i32): void {
    let dc = lookUp(DC_STEPS, dcIndex);
    let ac = lookUp(AC_STEPS, acIndex);
    if (type == CHROMA) dc = min(dc, 132);
    if (type == LUMA_DC) {
      dc *= 2;
      ac = max((ac * 155) / 100, 8);
    }
    this.lower = i16x8.splat(<i16>ac);
    this.upper = i16x8.replace_lane(this.lower, 0, <i16>dc);
  }
}

// @inline
export function addLevels(prediction: v128, levels: usize, steps: Steps): v128 {
  return addResidual(
    prediction,
    i16x8.mul(v128.load(levels), steps.upper),
    i16x8.mul(v128.load(levels, 16), steps.lower),
  );
}

/** Adds the residual to a tile's predicted chroma. `coded` has a bit for each block that has tokens. */
export function addChroma(tile: usize, levels: usize, coded: u32, steps: Steps): void {
  for (let rest = coded & ((1 << TILE_BLOCKS) - (1 << LUMA_BLOCKS)); rest; rest &= rest - 1) {
    const block = <usize>ctz(rest);
    v128.store(tile + block * BLOCK, addLevels(v128.load(tile + block * BLOCK), levels + block * COEFFICIENTS, steps));
  }
}

/** The same for luma that was predicted whole. */
export function addWholeLuma(tile: usize, levels: usize, coded: u32, steps: Steps, dcSteps: Steps): void {
  if (!(coded & ((1 << DC_BLOCK) | ((1 << LUMA_BLOCKS) - 1)))) return;
  const dcLevels = levels + DC_BLOCK * COEFFICIENTS;
  const dcs = dcLevels + COEFFICIENTS;
  const hasDcs = <bool>(coded >> DC_BLOCK);
  v128.store(dcs, hasDcs ? i16x8.mul(v128.load(dcLevels), dcSteps.upper) : i16x8.splat(0));
  v128.store(dcs, hasDcs ? i16x8.mul(v128.load(dcLevels, 16), dcSteps.lower) : i16x8.splat(0), 16);
  walshHadamard(dcs, 3, 3);
  for (let block: u32 = 0; block < <u32>LUMA_BLOCKS; block++, tile += BLOCK, levels += COEFFICIENTS) {
    const dc = load<i16>(dcs + block * 2);
    if ((coded >> block) & 1) {
      const upper = i16x8.replace_lane(i16x8.mul(v128.load(levels), steps.upper), 0, dc);
      v128.store(tile, addResidual(v128.load(tile), upper, i16x8.mul(v128.load(levels, 16), steps.lower)));
    } else {
      v128.store(tile, addFlatResidual(v128.load(tile), dc));
    }
  }
}
