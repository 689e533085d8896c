// Chooses each row's filter: the one that leaves the least, except among text and line art. There, whole glyphs
// repeat and the same few colours recur, and any filter would hide that from deflate.
import { create } from "../../memory";
import { AVERAGE, NONE, PAETH, residuals, SUB, UP } from "./predictors";

/** Residuals larger than this cost about the same, and count as this. */
const LARGEST: i8 = 12;
/** A residual this large is an edge, and no gradient or grain. */
const JUMP: i8 = 24;
/** The counts of jumps fade by 2^-MEMORY with each row. Switching often would cost more than it saves. */
const MEMORY: u32 = 5;
/** With no more samples than this in a row, the 16-bit sums cannot overflow. */
const MOST_SAMPLES: usize = 1024;
const FEWEST_SAMPLES: usize = 16;

// @inline
function weigh(sums: v128, values: v128, largest: v128): v128 {
  return i16x8.add(sums, i16x8.extadd_pairwise_i8x16_u(i8x16.min_u(i8x16.abs(values), largest)));
}

/** The sum above the filter, so that the least is the best. */
// @inline
function score(sums: v128, filter: u32): u32 {
  let lanes = i32x4.extadd_pairwise_i16x8_u(sums);
  lanes = i32x4.add(lanes, i32x4.shuffle(lanes, lanes, 2, 3, 0, 1));
  return ((i32x4.extract_lane(lanes, 0) + i32x4.extract_lane(lanes, 1)) << 3) | filter;
}

// @inline
function countNonzero(values: v128): u32 {
  return 16 - popcnt(i8x16.bitmask(i8x16.eq(values, i8x16.splat(0))));
}

@unmanaged
export class FilterChooser {
  private sampling: usize;
  /** Over the last few dozen rows: the bytes that Paeth did not predict, and those that it missed by far. */
  private misses: u32;
  private jumps: u32;

  static create(sampling: usize): FilterChooser {
    const chooser = create<FilterChooser>();
    chooser.sampling = sampling;
    return chooser;
  }

  start(): void {
    this.misses = this.jumps = 0;
  }

  choose(row: usize, above: usize, bytes: usize, back: usize): u32 {
    const vectors = bytes >> 4;
    const stride = max(min(this.sampling, vectors / FEWEST_SAMPLES), vectors / MOST_SAMPLES + 1) << 4;
    const largest = i8x16.splat(LARGEST);
    const belowJump = i8x16.splat(JUMP - 1);
    let sub = i32x4.splat(0);
    let up = sub;
    let mean = sub;
    let paeth = sub;
    let misses: u32 = 0;
    let jumps: u32 = 0;
    let uneven: u32 = 0;
    for (let x: usize = 0; x < bytes; x += stride) {
      const ofUp = residuals(UP, row + x, above + x, back);
      const ofSub = residuals(SUB, row + x, above + x, back);
      if (!v128.any_true(v128.or(ofUp, ofSub))) continue;
      const ofPaeth = residuals(PAETH, row + x, above + x, back);
      sub = weigh(sub, ofSub, largest);
      up = weigh(up, ofUp, largest);
      mean = weigh(mean, residuals(AVERAGE, row + x, above + x, back), largest);
      paeth = weigh(paeth, ofPaeth, largest);
      misses += countNonzero(ofPaeth);
      jumps += countNonzero(i8x16.sub_sat_u(i8x16.abs(ofPaeth), belowJump));
      uneven += countNonzero(ofSub);
    }
    if (score(up, 0) == 0) return UP;

    this.misses += misses - (this.misses >> MEMORY);
    this.jumps += jumps - (this.jumps >> MEMORY);
    // A noisy photo has jumps too, but no flat ground between them.
    const hasFlatGround = stride * uneven < bytes * 10;
    if (hasFlatGround && this.jumps * 4 > this.misses) return NONE;
    return min(min(score(sub, SUB), score(up, UP)), min(score(mean, AVERAGE), score(paeth, PAETH))) & 7;
  }
}
