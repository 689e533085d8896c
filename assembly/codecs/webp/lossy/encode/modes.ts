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

// A table of modes has a 16-bit rate for each, then for each a vector: up to seven decisions, and their length.
const SPELLINGS: u32 = 32;
const LENGTH: u32 = 14;
const TABLE: u32 = SPELLINGS + 16 * SUBBLOCK_MODES;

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
  luma: usize;
  chroma: usize;
  subblocks: usize;
  hasRoomForFlags: bool;
  /** The rate that modes may still take, beyond the cheapest for each macroblock; and that at the row's start. */
  spareRate: i32;
  spareRateBeforeRow: i32;
  /** What the bits of modes are worth, where those of tokens are worth `PLAIN_THRIFT`. */
  thrift: i32;

  static create(bitCosts: usize, macroblocks: u32): ModeModel {
    const model = create<ModeModel>();
    model.luma = allocate((2 + SUBBLOCK_MODES * SUBBLOCK_MODES) * TABLE);
    model.chroma = model.luma + TABLE;
    model.subblocks = model.chroma + TABLE;
    tabulate(model.luma, LUMA_TREE, LUMA_PROBABILITIES, pathsOf(LUMA_TREE, SPLIT + 1), SPLIT + 1, bitCosts);
    tabulate(model.chroma, CHROMA_TREE, CHROMA_PROBABILITIES, pathsOf(CHROMA_TREE, WHOLE_MODES), WHOLE_MODES, bitCosts);
    const paths = pathsOf(SUBBLOCK_TREE, SUBBLOCK_MODES);
    for (let above = 0; above < SUBBLOCK_MODES; above++) {
      for (let left = 0; left < SUBBLOCK_MODES; left++) {
        const probabilities = subblockProbabilities(above, left);
        tabulate(model.tableAfter(above, left), SUBBLOCK_TREE, probabilities, paths, SUBBLOCK_MODES, bitCosts);
      }
    }
    model.hasRoomForFlags = macroblocks <= MAX_FLAGGED_MACROBLOCKS;
    model.spareRate = MAX_RATE - macroblocks * (model.leastRate() + (model.hasRoomForFlags ? FLAGS_RATE : 0));
    model.spareRateBeforeRow = model.spareRate;
    model.thrift = PLAIN_THRIFT;
    return model;
  }

  @inline tableAfter(above: u32, left: u32): usize {
    return this.subblocks + (above * SUBBLOCK_MODES + left) * TABLE;
  }

  @inline subblockTable(neighbors: Neighbors, block: u32): usize {
    return this.tableAfter(neighbors.above.modeAt(block & 3), neighbors.left.modeAt(block >> 2));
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
    return rateOfMode(this.luma, DC) + rateOfMode(this.chroma, DC);
  }

  write(writer: BoolWriter, choice: Choice, neighbors: Neighbors): void {
    let to = queueMode(this.luma, choice.lumaMode, writer.queueEnd);
    if (choice.lumaMode == SPLIT) {
      for (let block = 0, modes = choice.subblockModes; block < LUMA_BLOCKS; block++, modes >>= 4) {
        const mode = <u32>modes & 15;
        to = queueMode(this.subblockTable(neighbors, block), mode, to);
        neighbors.setSubblockMode(block, mode);
      }
    } else {
      neighbors.setWholeMode(choice.lumaMode);
    }
    writer.queueEnd = queueMode(this.chroma, choice.chromaMode, to);
  }
}

function tabulate(table: usize, tree: usize, probabilities: usize, paths: usize, modes: u32, bitCosts: usize): void {
  for (let mode: u32 = 0; mode < modes; mode++) {
    const start = table + SPELLINGS + 16 * mode;
    const end = spell(tree, probabilities, load<u16>(paths + 2 * mode), start);
    store<u16>(start, end - start, LENGTH);
    store<u16>(table + 2 * mode, rateOf(bitCosts, start, end));
  }
}

// @inline
function queueMode(table: usize, mode: u32, to: usize): usize {
  v128.store(to, v128.load(table + 16 * mode, SPELLINGS));
  return to + <u32>load<u16>(table + 16 * mode, SPELLINGS + LENGTH);
}

// @inline
export function rateOfMode(table: usize, mode: u32): i32 {
  return load<u16>(table + 2 * mode);
}
