// The state of the search for one macroblock's modes and levels, and the trials that it chooses between.
import { allocate, create } from "../../../../memory";
import { MAX_MACROBLOCK_TOKEN_BYTES } from "../constants";
import { Neighbors } from "../neighbors";
import { LEVELS } from "../residual";
import { WHOLE_MODES } from "../syntax";
import { LUMA_BLOCKS, TILE } from "../tile";
import { COEFFICIENTS } from "../transform";
import { Block } from "./block";
import { ModeModel, PLAIN_THRIFT } from "./modes";
import { Segment } from "./quantizer";
import { holdBlock, holdEmptyBlock } from "./tokens";

export const NO_LIMIT = i32.MAX_VALUE;

/** One way of coding a macroblock's luma or chroma. */
@unmanaged
export class Trial {
  /** The neighbours' contexts after it. */
  above: v128;
  left: v128;
  subblockModes: u64;
  tile: usize;
  /** With signs. Only the blocks that have a bit in `coded` mean anything. */
  levels: usize;
  coded: u32;
  tokens: usize;
  tokensEnd: usize;
  mode: u32;
  modeRate: i32;
  /** Rate plus distortion. */
  cost: i32;

  static create(): Trial {
    const trial = create<Trial>();
    trial.tile = allocate(TILE);
    trial.levels = allocate(LEVELS);
    trial.tokens = allocate(MAX_MACROBLOCK_TOKEN_BYTES);
    return trial;
  }
}

// @inline
function withSigns(levels: v128, coefficients: v128): v128 {
  const signs = i16x8.shr_s(coefficients, 15);
  return i16x8.sub(v128.xor(levels, signs), signs);
}

@unmanaged
export class Search {
  /** The neighbours' contexts before any trial. */
  above: v128;
  left: v128;
  /** For each whole mode. */
  estimates: v128;
  neighbors: Neighbors;
  modes: ModeModel;
  tokenRates: usize;
  /** How many modes are coded in full, for a subblock and for a whole plane. */
  subblockTries: i32;
  wholeTries: i32;
  /** A mode is not tried if its estimate is more than this many times the best. */
  margin: f32;
  usesTrellis: bool;
  source: usize;
  segment: Segment;
  /** As `estimate` takes it. */
  ratePrice: i32;
  best: Trial;
  spare: Trial;
  chroma: Trial;
  block: Block;
  otherBlock: Block;
  wholePredictions: usize;
  subblockPredictions: usize;
  coefficients: usize;

  static create(neighbors: Neighbors, modes: ModeModel, tokenRates: usize): Search {
    const search = create<Search>();
    search.neighbors = neighbors;
    search.modes = modes;
    search.tokenRates = tokenRates;
    search.best = Trial.create();
    search.spare = Trial.create();
    search.chroma = Trial.create();
    search.block = create<Block>();
    search.otherBlock = create<Block>();
    search.wholePredictions = allocate(WHOLE_MODES * TILE);
    search.subblockPredictions = allocate(TILE);
    search.coefficients = allocate(LUMA_BLOCKS * COEFFICIENTS);
    return search;
  }

  /** Starts on luma or chroma, from the neighbours' contexts as they are. */
  open(ratePrice: f32): void {
    this.above = this.neighbors.above.contexts;
    this.left = this.neighbors.left.contexts;
    this.ratePrice = <i32>(ratePrice * <f32>this.modes.thrift);
    this.best.cost = NO_LIMIT;
  }

  @inline costOfModes(rate: i32): i32 {
    return (rate * this.modes.thrift) >> ctz(PLAIN_THRIFT);
  }

  begin(mode: u32, modeRate: i32): Trial {
    const trial = this.spare;
    trial.tokensEnd = trial.tokens;
    trial.coded = 0;
    trial.mode = mode;
    trial.modeRate = modeRate;
    trial.cost = this.costOfModes(modeRate);
    this.neighbors.setContexts(this.above, this.left);
    return trial;
  }

  /** Adds `block`, whose levels have been chosen, to the trial under way. */
  @inline keep(index: u32, type: u32, context: u32): void {
    const trial = this.spare;
    const block = this.block;
    this.neighbors.setCoded(index, block.hasLevels);
    if (!block.hasLevels) {
      trial.tokensEnd = holdEmptyBlock(type, context, trial.tokensEnd);
      return;
    }
    const levels = trial.levels + index * COEFFICIENTS;
    v128.store(levels, withSigns(block.levels, block.coefficients));
    v128.store(levels, withSigns(block.lowerLevels, block.lowerCoefficients), 16);
    trial.tokensEnd = holdBlock(block, type, context, trial.tokensEnd);
    trial.coded |= 1 << index;
  }

  /** Keeps the trial that has just ended, if it is the best. */
  judge(): void {
    const trial = this.spare;
    if (trial.cost >= this.best.cost) return;
    trial.above = this.neighbors.above.contexts;
    trial.left = this.neighbors.left.contexts;
    this.spare = this.best;
    this.best = trial;
  }

  /** Leaves the neighbours' contexts as the best trial did. */
  close(): Trial {
    this.neighbors.setContexts(this.best.above, this.best.left);
    return this.best;
  }
}
