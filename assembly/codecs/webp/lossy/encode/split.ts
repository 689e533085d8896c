// The trial of luma as 16 subblocks, each predicted from those before it in the best of ten modes.
import {
  keepSubblock,
  pathMidpoints,
  predictDirection,
  predictMean,
  predictStraight,
  predictTrueMotion,
  smoothedPath,
  startSubblocks,
  subblockEdge,
} from "../predict";
import { addLevels } from "../residual";
import { DC, LUMA_WHOLE, SPLIT, TRUE_MOTION } from "../syntax";
import { BLOCK, LUMA_BLOCKS } from "../tile";
import { COEFFICIENTS, transformResidual } from "../transform";
import { estimate, least, miss, modeOf, sumEach, without } from "./estimates";
import { chooseLevels } from "./levels";
import { rateOfMode } from "./modes";
import { NO_LIMIT, Search } from "./search";
import { SPLIT_PENALTY } from "./tuning";

/** Keeps a mode's prediction, and measures it. */
// @inline
function measure(source: v128, prediction: v128, predictions: usize, mode: u32): v128 {
  v128.store(predictions + mode * BLOCK, prediction);
  return miss(source, prediction);
}

/** Returns the sum of the subblocks' estimates, or `NO_LIMIT` if the trial fell behind the best before its end. */
export function trySplit(search: Search): i32 {
  const neighbors = search.neighbors;
  const edges = neighbors.edges;
  const quantizer = search.segment.luma;
  const predictions = search.subblockPredictions;
  const trial = search.begin(SPLIT, rateOfMode(search.modes.luma, SPLIT));
  const limit = <f32>search.best.cost / SPLIT_PENALTY;
  let estimates = 0;
  trial.subblockModes = 0;
  startSubblocks(neighbors);
  for (let index = 0; index < LUMA_BLOCKS; index++) {
    const source = v128.load(search.source + index * BLOCK);
    const rates = search.modes.subblockTable(neighbors, index);
    const edge = subblockEdge(edges, index);
    const smoothed = smoothedPath(edge);
    const midpoints = pathMidpoints(edge);
    let first = sumEach(
      measure(source, predictMean(edge), predictions, DC),
      measure(source, predictTrueMotion(edge), predictions, TRUE_MOTION),
      measure(source, predictStraight(smoothed, 2), predictions, 2),
      measure(source, predictStraight(smoothed, 3), predictions, 3),
    );
    let second = sumEach(
      measure(source, predictStraight(smoothed, 4), predictions, 4),
      measure(source, predictStraight(smoothed, 5), predictions, 5),
      measure(source, predictDirection(smoothed, midpoints, 6), predictions, 6),
      measure(source, predictDirection(smoothed, midpoints, 7), predictions, 7),
    );
    let third = sumEach(
      measure(source, predictDirection(smoothed, midpoints, 8), predictions, 8),
      measure(source, predictDirection(smoothed, midpoints, 9), predictions, 9),
      i32x4.splat(0),
      i32x4.splat(0),
    );
    first = estimate(first, rates, search.ratePrice, 0);
    second = estimate(second, rates, search.ratePrice, 4);
    third = estimate(third, rates, search.ratePrice, 8);

    const context = neighbors.context(index);
    let cost = NO_LIMIT;
    let mode: u32 = 0;
    let next = least(i32x4.min_s(first, i32x4.min_s(second, third)));
    const bar = <f32>next * search.margin;
    estimates += next;
    for (let tries = search.subblockTries; tries && <f32>next <= bar; tries--) {
      const tried = modeOf(next);
      first = without(first, next);
      second = without(second, next);
      third = without(third, next);
      next = least(i32x4.min_s(first, i32x4.min_s(second, third)));

      const block = search.otherBlock;
      transformResidual(source, v128.load(predictions + tried * BLOCK), changetype<usize>(block));
      const levelsCost = chooseLevels(block, quantizer, search.tokenRates, LUMA_WHOLE, context, search.usesTrellis);
      const triedCost = levelsCost + search.costOfModes(rateOfMode(rates, tried));
      if (triedCost >= cost) continue;
      cost = triedCost;
      mode = tried;
      search.otherBlock = search.block;
      search.block = block;
    }

    trial.cost += cost;
    if (<f32>trial.cost >= limit) return NO_LIMIT;
    trial.modeRate += rateOfMode(rates, mode);
    trial.subblockModes |= (<u64>mode) << (4 * index);
    neighbors.setSubblockMode(index, mode);
    search.keep(index, LUMA_WHOLE, context);
    let samples = v128.load(predictions + mode * BLOCK);
    if (search.block.hasLevels) samples = addLevels(samples, trial.levels + index * COEFFICIENTS, quantizer);
    keepSubblock(edges, index, samples);
    v128.store(trial.tile + index * BLOCK, samples);
  }
  trial.cost = <i32>(<f32>trial.cost * SPLIT_PENALTY);
  search.judge();
  return estimates;
}
