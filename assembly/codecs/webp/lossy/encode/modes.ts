// What modes cost, how they are written, and the budget that keeps them inside the first partition.
import { allocate, create } from "../../../../memory";
import { MAX_MODE_BYTES } from "../constants";
import { Neighbors } from "../neighbors";
import {
  CHROMA_PROBABILITIES,
  CHROMA_TREE,
  DC,
  LUMA_PROBABILITIES,
  LUMA_TREE,
  SPLIT,
  SUBBLOCK_MODES,
  SUBBLOCK_TREE,
  subblockProbabilities,
  WHOLE_MODES,
} from "../syntax";
import { LUMA_BLOCKS } from "../tile";
import { BoolWriter, pathsOf, spell } from "./bool-writer";
import { BIT, rateOf } from "./rates";

/** Room for a vector and a half of 16-bit rates. */
const RATES: u32 = 24;

/** The first partition's size has 19 bits. This leaves room for the header, and for the coder's rounding. */
const MAX_RATE = 500_000 * 8 * BIT;
/** A segment and a skip flag take up to this, on average. The cheapest modes fill most of the largest frame's room. */
const FLAGS_RATE = 3 * BIT;
const MAX_FLAGGED_MACROBLOCKS: u32 = 400_000;

export const PLAIN_THRIFT = 16;
const MAX_THRIFT = 256 * PLAIN_THRIFT;

/** What is held of each macroblock. */
@unmanaged
export class Choice {
  /** Four bits for each subblock's mode. */
  subblockModes: u64;
  grade: u8;
  isSkipped: bool;
  lumaMode: u8;
  chromaMode: u8;
}

@unmanaged
export class ModeModel {
  bitCosts: usize;
  lumaPaths: usize;
  chromaPaths: usize;
  subblockPaths: usize;
  lumaRates: usize;
  chromaRates: usize;
  subblockRates: usize;
  decisions: usize;
  hasRoomForFlags: bool;
  /** The rate that modes may still take, beyond the cheapest for each macroblock; and that at the row's start. */
  spareRate: i32;
  spareRateBeforeRow: i32;
  /** What the bits of modes are worth, where those of tokens are worth `PLAIN_THRIFT`. */
  thrift: i32;

  static create(bitCosts: usize, macroblocks: u32): ModeModel {
    const model = create<ModeModel>();
    model.bitCosts = bitCosts;
    model.decisions = allocate(2 * SUBBLOCK_MODES);
    model.lumaPaths = pathsOf(LUMA_TREE, SPLIT + 1);
    model.chromaPaths = pathsOf(CHROMA_TREE, WHOLE_MODES);
    model.subblockPaths = pathsOf(SUBBLOCK_TREE, SUBBLOCK_MODES);
    model.lumaRates = allocate((2 + SUBBLOCK_MODES * SUBBLOCK_MODES) * RATES);
    model.chromaRates = model.lumaRates + RATES;
    model.subblockRates = model.chromaRates + RATES;
    model.tabulate(LUMA_TREE, LUMA_PROBABILITIES, model.lumaPaths, SPLIT + 1, model.lumaRates);
    model.tabulate(CHROMA_TREE, CHROMA_PROBABILITIES, model.chromaPaths, WHOLE_MODES, model.chromaRates);
    for (let above = 0; above < SUBBLOCK_MODES; above++) {
      for (let left = 0; left < SUBBLOCK_MODES; left++) {
        model.tabulate(
          SUBBLOCK_TREE,
          subblockProbabilities(above, left),
          model.subblockPaths,
          SUBBLOCK_MODES,
          model.ratesAfter(above, left),
        );
      }
    }
    model.hasRoomForFlags = macroblocks <= MAX_FLAGGED_MACROBLOCKS;
    model.spareRate = MAX_RATE - macroblocks * (model.leastRate() + (model.hasRoomForFlags ? FLAGS_RATE : 0));
    model.spareRateBeforeRow = model.spareRate;
    model.thrift = PLAIN_THRIFT;
    return model;
  }

  @inline ratesAfter(above: u32, left: u32): usize {
    return this.subblockRates + (above * SUBBLOCK_MODES + left) * RATES;
  }

  /** Whether there is room for no modes but the cheapest. */
  @inline get isStarved(): bool {
    return this.spareRate < MAX_MODE_BYTES * 8 * BIT;
  }

  spend(rate: i32): void {
    this.spareRate -= rate - this.leastRate();
  }

  /** After each row: makes modes dearer while rows take more than their share. */
  pace(rowsLeft: i32): void {
    const isOver = this.spareRateBeforeRow - this.spareRate > this.spareRateBeforeRow / (rowsLeft + 1);
    this.thrift = isOver ? min((this.thrift * 5) / 4, MAX_THRIFT) : max((this.thrift * 4) / 5, PLAIN_THRIFT);
    this.spareRateBeforeRow = this.spareRate;
  }

  private leastRate(): i32 {
    return rateOfMode(this.lumaRates, DC) + rateOfMode(this.chromaRates, DC);
  }

  write(writer: BoolWriter, choice: Choice, neighbors: Neighbors): void {
    writer.tree(LUMA_TREE, LUMA_PROBABILITIES, load<u16>(this.lumaPaths + 2 * <u32>choice.lumaMode));
    if (choice.lumaMode == SPLIT) {
      for (let block = 0, modes = choice.subblockModes; block < LUMA_BLOCKS; block++, modes >>= 4) {
        const mode = <u32>modes & 15;
        const probabilities = subblockProbabilities(
          neighbors.above.modeAt(block & 3),
          neighbors.left.modeAt(block >> 2),
        );
        writer.tree(SUBBLOCK_TREE, probabilities, load<u16>(this.subblockPaths + 2 * mode));
        neighbors.setSubblockMode(block, mode);
      }
    } else {
      neighbors.setWholeMode(choice.lumaMode);
    }
    writer.tree(CHROMA_TREE, CHROMA_PROBABILITIES, load<u16>(this.chromaPaths + 2 * <u32>choice.chromaMode));
  }

  private tabulate(tree: usize, probabilities: usize, paths: usize, modes: u32, rates: usize): void {
    for (let mode: u32 = 0; mode < modes; mode++) {
      const end = spell(tree, probabilities, load<u16>(paths + 2 * mode), this.decisions);
      store<u16>(rates + 2 * mode, rateOf(this.bitCosts, this.decisions, end));
    }
  }
}

// @inline
export function rateOfMode(rates: usize, mode: u32): i32 {
  return load<u16>(rates + 2 * mode);
}
