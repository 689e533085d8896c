// Each macroblock's segment and modes: their rates, their record, and their place in the first partition.
import { allocate, create } from "../../../../memory";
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
import { rateOf } from "./rates";

/** Room for a vector and a half of 16-bit rates. */
const RATES: u32 = 24;

@unmanaged
export class Choice {
  /** Four bits for each subblock's mode. */
  subblockModes: u64;
  segment: u8;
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

  static create(bitCosts: usize): ModeModel {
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
    return model;
  }

  @inline ratesAfter(above: u32, left: u32): usize {
    return this.subblockRates + (above * SUBBLOCK_MODES + left) * RATES;
  }

  /** The rate of the cheapest modes. */
  leastRate(): i32 {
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
