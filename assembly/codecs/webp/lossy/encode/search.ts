// Chooses a macroblock's modes and levels: by a cheap estimate first, and then by rate plus distortion.
import { allocate, create } from "../../../../memory";
import { MAX_MACROBLOCK_TOKEN_BYTES } from "../constants";
import { DC_BLOCK, Neighbors } from "../neighbors";
import {
  keepSubblock,
  pathMidpoints,
  predictChroma,
  predictDirection,
  predictLuma,
  predictMean,
  predictTrueMotion,
  smoothedPath,
  startSubblocks,
  subblockEdge,
} from "../predict";
import { addChroma, addLevels, addWholeLuma, LEVELS } from "../residual";
import { CHROMA, DC, LUMA_AC, LUMA_DC, LUMA_WHOLE, SPLIT, WHOLE_MODES } from "../syntax";
import { BLOCK, CHROMA_START, LUMA_BLOCKS, TILE, TILE_BLOCKS } from "../tile";
import { COEFFICIENTS, FRACTION_BITS, transformResidual, walshHadamard } from "../transform";
import { Block, holdTokens, pastDeadZone, roundLevels, settle, settleEmpty } from "./block";
import { roughness, sumEach, totalRoughness } from "./estimates";
import { ModeModel, rateOfMode } from "./modes";
import { Quantizer, Segment } from "./quantizer";
import { BIT } from "./rates";
import { searchLevels } from "./trellis";
import {
  CHROMA_RATE_PRICE,
  LEAST_BITS_TO_SPLIT,
  LUMA_RATE_PRICE,
  SPLIT_GAIN,
  SUBBLOCK_MARGIN,
  WHOLE_MARGIN,
} from "./tuning";

const NO_LIMIT = i32.MAX_VALUE;
/** `Search.thrift` when the first partition has room to spare. */
export const PLAIN_THRIFT = 16;

/** One way of coding a macroblock's luma or chroma. */
@unmanaged
export class Trial {
  tile: usize;
  levels: usize;
  tokens: usize;
  tokensEnd: usize;
  /** A bit for each block that has levels. */
  coded: u32;
  mode: u32;
  modeRate: i32;
  cost: i32;
  /** The neighbours' contexts after it. */
  above: v128;
  left: v128;

  static create(): Trial {
    const trial = create<Trial>();
    trial.tile = allocate(TILE);
    trial.levels = allocate(LEVELS);
    trial.tokens = allocate(MAX_MACROBLOCK_TOKEN_BYTES);
    return trial;
  }
}

@unmanaged
export class Search {
  /** The neighbours' contexts before any trial. */
  above: v128;
  left: v128;
  neighbors: Neighbors;
  modes: ModeModel;
  tokenRates: usize;
  source: usize;
  segment: Segment;
  /** How many modes are coded in full for a subblock and for a whole plane. */
  subblockTries: i32;
  wholeTries: i32;
  usesTrellis: bool;
  triesSplit: bool;
  /** What the bits of modes are worth next to those of tokens, in 16ths. */
  thrift: i32;
  /** Whether there is room for no modes but the cheapest. */
  isStarved: bool;
  /** The roughness that a unit of a mode's rate is worth, in 8 fractional bits. */
  ratePrice: i32;
  best: Trial;
  spare: Trial;
  chroma: Trial;
  block: Block;
  otherBlock: Block;
  predictions: usize;
  coefficients: usize;
  subblockModes: u64;

  static create(neighbors: Neighbors, modes: ModeModel, tokenRates: usize): Search {
    const search = create<Search>();
    search.neighbors = neighbors;
    search.modes = modes;
    search.tokenRates = tokenRates;
    search.thrift = PLAIN_THRIFT;
    search.source = allocate(TILE);
    search.best = Trial.create();
    search.spare = Trial.create();
    search.chroma = Trial.create();
    search.block = create<Block>();
    search.otherBlock = create<Block>();
    search.predictions = allocate(WHOLE_MODES * TILE);
    search.coefficients = allocate(LUMA_BLOCKS * COEFFICIENTS);
    return search;
  }

  @inline priced(modeRate: i32): i32 {
    return (modeRate * this.thrift) >> 4;
  }

  begin(mode: u32, modeRate: i32): Trial {
    const trial = this.spare;
    trial.tokensEnd = trial.tokens;
    trial.coded = 0;
    trial.mode = mode;
    trial.modeRate = modeRate;
    trial.cost = this.priced(modeRate);
    this.neighbors.setContexts(this.above, this.left);
    return trial;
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

  /** Goes on from the best trial. */
  accept(): void {
    this.above = this.best.above;
    this.left = this.best.left;
    this.neighbors.setContexts(this.above, this.left);
  }
}

/** Chooses levels for a block's coefficients, and returns the cost. */
function quantize(block: Block, quantizer: Quantizer, rates: usize, type: u32, context: u32, usesTrellis: bool): i32 {
  if (!roundLevels(block, quantizer)) return settleEmpty(block, quantizer, rates, type, context);
  if (usesTrellis) {
    searchLevels(block, quantizer, rates, type, context);
  } else {
    block.levels = pastDeadZone(block.nearest, block.remainders, quantizer.weights);
    block.lowerLevels = pastDeadZone(block.lowerNearest, block.lowerRemainders, quantizer.lowerWeights);
  }
  return settle(block, quantizer, rates, type, context);
}

// @inline
function keep(search: Search, trial: Trial, block: Block, index: u32, type: u32): void {
  v128.store(trial.levels + index * COEFFICIENTS, block.levels);
  v128.store(trial.levels + index * COEFFICIENTS, block.lowerLevels, 16);
  trial.tokensEnd = holdTokens(block, type, trial.tokensEnd);
  trial.coded |= (<u32>block.hasLevels) << index;
  search.neighbors.setCoded(index, block.hasLevels);
}

/** Adds `search.block` to a trial. */
function code(search: Search, trial: Trial, quantizer: Quantizer, index: u32, type: u32): void {
  trial.cost += quantize(
    search.block,
    quantizer,
    search.tokenRates,
    type,
    search.neighbors.context(index),
    search.usesTrellis,
  );
  keep(search, trial, search.block, index, type);
}

function tryChroma(search: Search, mode: u32): void {
  const trial = search.begin(mode, rateOfMode(search.modes.chromaRates, mode));
  const prediction = search.predictions + mode * TILE;
  for (let index = LUMA_BLOCKS; index < TILE_BLOCKS; index++) {
    const predicted = v128.load(prediction + index * BLOCK);
    v128.store(trial.tile + index * BLOCK, predicted);
    transformResidual(v128.load(search.source + index * BLOCK), predicted, changetype<usize>(search.block));
    code(search, trial, search.segment.chroma, index, CHROMA);
  }
  search.judge();
}

function tryWholeLuma(search: Search, mode: u32): void {
  const trial = search.begin(mode, rateOfMode(search.modes.lumaRates, mode));
  const prediction = search.predictions + mode * TILE;
  const block = search.block;
  const coefficients = search.coefficients;
  for (let index = 0; index < LUMA_BLOCKS; index++) {
    const predicted = v128.load(prediction + index * BLOCK);
    v128.store(trial.tile + index * BLOCK, predicted);
    transformResidual(v128.load(search.source + index * BLOCK), predicted, coefficients + index * COEFFICIENTS);
    store<i16>(changetype<usize>(block) + 2 * index, load<i16>(coefficients + index * COEFFICIENTS));
  }
  walshHadamard(changetype<usize>(block), 1 << FRACTION_BITS, 1 + FRACTION_BITS);
  code(search, trial, search.segment.lumaDc, DC_BLOCK, LUMA_DC);
  for (let index = 0; index < LUMA_BLOCKS; index++) {
    if (trial.cost >= search.best.cost) return;
    block.coefficients = i16x8.replace_lane(v128.load(coefficients + index * COEFFICIENTS), 0, 0);
    block.lowerCoefficients = v128.load(coefficients + index * COEFFICIENTS, 16);
    code(search, trial, search.segment.luma, index, LUMA_AC);
  }
  search.neighbors.setWholeMode(mode);
  search.judge();
}

/** The least of the estimates, each of which has its mode in its low four bits. */
// @inline
function least(estimates: v128): i32 {
  const pairs = i32x4.min_s(estimates, v128.shuffle<u32>(estimates, estimates, 2, 3, 0, 1));
  return i32x4.extract_lane(i32x4.min_s(pairs, v128.shuffle<u32>(pairs, pairs, 1, 0, 3, 2)), 0);
}

// @inline
function without(estimates: v128, estimate: i32): v128 {
  return v128.or(estimates, i32x4.shr_u(i32x4.eq(estimates, i32x4.splat(estimate)), 1));
}

const MODE_NUMBERS = memory.data<i32>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, i32.MAX_VALUE, i32.MAX_VALUE], 16);

/** Estimates for the four modes from `first`. */
// @inline
function estimate(search: Search, roughnesses: v128, rates: usize, first: u32): v128 {
  const price = i32x4.shr_u(i32x4.mul(v128.load16x4_u(rates + 2 * first), i32x4.splat(search.ratePrice)), 8);
  return v128.or(i32x4.shl(i32x4.add(roughnesses, price), 4), v128.load(MODE_NUMBERS + 4 * first));
}

function tryWholeModes(search: Search, chroma: bool): void {
  const start = chroma ? CHROMA_START : 0;
  const roughnesses = search.coefficients;
  for (let mode = 0; mode < WHOLE_MODES; mode++) {
    const prediction = search.predictions + mode * TILE;
    if (chroma) predictChroma(search.neighbors, mode, prediction);
    else predictLuma(search.neighbors, mode, prediction);
    store<i32>(
      roughnesses + 4 * mode,
      totalRoughness(search.source + start, prediction + start, chroma ? TILE_BLOCKS - LUMA_BLOCKS : LUMA_BLOCKS),
    );
  }
  let estimates = estimate(
    search,
    v128.load(roughnesses),
    chroma ? search.modes.chromaRates : search.modes.lumaRates,
    0,
  );
  search.best.cost = NO_LIMIT;
  const bar = <i32>(<f32>least(estimates) * WHOLE_MARGIN);
  for (let tries = search.wholeTries; tries--; ) {
    const next = least(estimates);
    if (next > bar && search.best.cost != NO_LIMIT) break;
    const mode = search.isStarved ? DC : next & 15;
    if (chroma) tryChroma(search, mode);
    else tryWholeLuma(search, mode);
    estimates = without(estimates, next);
  }
}

// @inline
function rate(search: Search, source: v128, prediction: v128, mode: u32): v128 {
  v128.store(search.predictions + mode * BLOCK, prediction);
  return roughness(source, prediction);
}

function trySplit(search: Search): void {
  const neighbors = search.neighbors;
  const edges = neighbors.edges;
  const quantizer = search.segment.luma;
  const trial = search.begin(SPLIT, rateOfMode(search.modes.lumaRates, SPLIT));
  let modes: u64 = 0;
  startSubblocks(neighbors);
  for (let index = 0; index < LUMA_BLOCKS; index++) {
    const source = v128.load(search.source + index * BLOCK);
    const rates = search.modes.ratesAfter(neighbors.above.modeAt(index & 3), neighbors.left.modeAt(index >> 2));
    const edge = subblockEdge(edges, index);
    const smoothed = smoothedPath(edge);
    const midpoints = pathMidpoints(edge);
    let first = estimate(
      search,
      sumEach(
        rate(search, source, predictMean(edge), 0),
        rate(search, source, predictTrueMotion(edge), 1),
        rate(search, source, predictDirection(smoothed, midpoints, 2), 2),
        rate(search, source, predictDirection(smoothed, midpoints, 3), 3),
      ),
      rates,
      0,
    );
    let second = estimate(
      search,
      sumEach(
        rate(search, source, predictDirection(smoothed, midpoints, 4), 4),
        rate(search, source, predictDirection(smoothed, midpoints, 5), 5),
        rate(search, source, predictDirection(smoothed, midpoints, 6), 6),
        rate(search, source, predictDirection(smoothed, midpoints, 7), 7),
      ),
      rates,
      4,
    );
    let third = estimate(
      search,
      sumEach(
        rate(search, source, predictDirection(smoothed, midpoints, 8), 8),
        rate(search, source, predictDirection(smoothed, midpoints, 9), 9),
        i32x4.splat(0),
        i32x4.splat(0),
      ),
      rates,
      8,
    );

    const context = neighbors.context(index);
    let cost = NO_LIMIT;
    let mode: u32 = 0;
    let next = least(i32x4.min_s(first, i32x4.min_s(second, third)));
    const bar = <i32>(<f32>next * SUBBLOCK_MARGIN);
    for (let tries = search.subblockTries; ; ) {
      const block = search.otherBlock;
      const tried = next & 15;
      transformResidual(source, v128.load(search.predictions + tried * BLOCK), changetype<usize>(block));
      const triedCost =
        search.priced(rateOfMode(rates, tried)) +
        quantize(block, quantizer, search.tokenRates, LUMA_WHOLE, context, search.usesTrellis);
      if (triedCost < cost) {
        cost = triedCost;
        mode = tried;
        search.otherBlock = search.block;
        search.block = block;
      }
      if (!--tries) break;
      first = without(first, next);
      second = without(second, next);
      third = without(third, next);
      next = least(i32x4.min_s(first, i32x4.min_s(second, third)));
      if (next > bar) break;
    }

    trial.cost += cost;
    if (trial.cost >= search.best.cost) return;
    trial.modeRate += rateOfMode(rates, mode);
    modes |= (<u64>mode) << (4 * index);
    keep(search, trial, search.block, index, LUMA_WHOLE);
    neighbors.setSubblockMode(index, mode);
    let samples = v128.load(search.predictions + mode * BLOCK);
    if (search.block.hasLevels) samples = addLevels(samples, trial.levels + index * COEFFICIENTS, quantizer);
    keepSubblock(edges, index, samples);
    v128.store(trial.tile + index * BLOCK, samples);
  }
  search.subblockModes = modes;
  search.judge();
}

/** Leaves the luma's trial in `search.best`, with the whole macroblock rebuilt in its tile, and the chroma's in `search.chroma`. */
export function searchMacroblock(search: Search, segment: Segment, importance: f32, chromaImportance: f32): void {
  search.segment = segment;
  segment.luma.weigh(importance);
  segment.lumaDc.weigh(importance);
  segment.chroma.weigh(chromaImportance);
  search.above = search.neighbors.above.contexts;
  search.left = search.neighbors.left.contexts;

  search.ratePrice = <i32>((CHROMA_RATE_PRICE * <f32>search.thrift) / sqrt(chromaImportance));
  tryWholeModes(search, true);
  search.accept();
  const chroma = search.best;
  search.best = search.chroma;
  search.chroma = chroma;

  search.ratePrice = <i32>((LUMA_RATE_PRICE * <f32>search.thrift) / sqrt(importance));
  tryWholeModes(search, false);
  search.best.cost = <i32>(<f32>search.best.cost * SPLIT_GAIN);
  if (search.triesSplit && !search.isStarved && <f32>search.best.cost > LEAST_BITS_TO_SPLIT * <f32>BIT)
    trySplit(search);
  search.accept();

  const luma = search.best;
  if (luma.mode != SPLIT) addWholeLuma(luma.tile, luma.levels, luma.coded, segment.luma, segment.lumaDc);
  for (let at = CHROMA_START; at < TILE; at += BLOCK) v128.store(luma.tile + at, v128.load(chroma.tile + at));
  addChroma(luma.tile, chroma.levels, chroma.coded, segment.chroma);
}
