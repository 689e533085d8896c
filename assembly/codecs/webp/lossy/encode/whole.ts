// Trials of luma or chroma predicted as a whole.
import { DC_BLOCK } from "../neighbors";
import { predictChroma, predictLuma } from "../predict";
import { CHROMA, DC, LUMA_AC, LUMA_DC, WHOLE_MODES } from "../syntax";
import { BLOCK, CHROMA_START, LUMA_BLOCKS, TILE, TILE_BLOCKS } from "../tile";
import { COEFFICIENTS, FRACTION_BITS, transformResidual, walshHadamard } from "../transform";
import { estimate, least, modeOf, totalMiss, without } from "./estimates";
import { chooseLevels } from "./levels";
import { rateOfMode } from "./modes";
import { Quantizer } from "./quantizer";
import { Search } from "./search";

/** Predicts in every mode, and returns the least estimate. */
export function estimateWhole(search: Search, chroma: bool): i32 {
  const start = chroma ? CHROMA_START : 0;
  const blocks = chroma ? TILE_BLOCKS - LUMA_BLOCKS : LUMA_BLOCKS;
  for (let mode = 0; mode < WHOLE_MODES; mode++) {
    const prediction = search.wholePredictions + mode * TILE;
    if (chroma) predictChroma(search.neighbors, mode, prediction);
    else predictLuma(search.neighbors, mode, prediction);
    const missed = totalMiss(search.source + start, prediction + start, blocks);
    store<i32>(changetype<usize>(search) + 4 * mode, missed, offsetof<Search>("estimates"));
  }
  const rates = chroma ? search.modes.chroma : search.modes.luma;
  search.estimates = estimate(search.estimates, rates, search.ratePrice, 0);
  return least(search.estimates);
}

/** Codes the modes whose estimates are best. */
export function tryWhole(search: Search, chroma: bool): void {
  let next = least(search.estimates);
  const bar = <f32>next * search.margin;
  for (let tries = search.wholeTries; tries && <f32>next <= bar; tries--) {
    const mode = search.modes.isStarved ? DC : modeOf(next);
    if (chroma) tryChroma(search, mode);
    else tryLuma(search, mode);
    search.estimates = without(search.estimates, next);
    next = least(search.estimates);
  }
}

function code(search: Search, quantizer: Quantizer, index: u32, type: u32): void {
  const context = search.neighbors.context(index);
  search.spare.cost += chooseLevels(search.block, quantizer, search.tokenRates, type, context, search.usesTrellis);
  search.keep(index, type, context);
}

/** Puts the predictions of some blocks in the trial's tile, and transforms what they miss. */
function transformBlocks(search: Search, mode: u32, first: u32, count: u32): void {
  const source = search.source + first * BLOCK;
  const prediction = search.wholePredictions + mode * TILE + first * BLOCK;
  const tile = search.spare.tile + first * BLOCK;
  const coefficients = search.coefficients;
  for (let i: u32 = 0; i < count; i++) {
    const predicted = v128.load(prediction + i * BLOCK);
    v128.store(tile + i * BLOCK, predicted);
    transformResidual(v128.load(source + i * BLOCK), predicted, coefficients + i * COEFFICIENTS);
  }
}

function tryChroma(search: Search, mode: u32): void {
  search.begin(mode, rateOfMode(search.modes.chroma, mode));
  transformBlocks(search, mode, LUMA_BLOCKS, TILE_BLOCKS - LUMA_BLOCKS);
  for (let index = LUMA_BLOCKS, from = search.coefficients; index < TILE_BLOCKS; index++, from += COEFFICIENTS) {
    search.block.coefficients = v128.load(from);
    search.block.lowerCoefficients = v128.load(from, 16);
    code(search, search.segment.chroma, index, CHROMA);
  }
  search.judge();
}

function tryLuma(search: Search, mode: u32): void {
  const trial = search.begin(mode, rateOfMode(search.modes.luma, mode));
  const block = search.block;
  transformBlocks(search, mode, 0, LUMA_BLOCKS);
  for (let index = 0; index < LUMA_BLOCKS; index++) {
    store<i16>(changetype<usize>(block) + 2 * index, load<i16>(search.coefficients + index * COEFFICIENTS));
  }
  walshHadamard(changetype<usize>(block), 1 << FRACTION_BITS, 1 + FRACTION_BITS);
  code(search, search.segment.lumaDc, DC_BLOCK, LUMA_DC);
  for (let index = 0, from = search.coefficients; index < LUMA_BLOCKS; index++, from += COEFFICIENTS) {
    if (trial.cost >= search.best.cost) return;
    block.coefficients = i16x8.replace_lane(v128.load(from), 0, 0);
    block.lowerCoefficients = v128.load(from, 16);
    code(search, search.segment.luma, index, LUMA_AC);
  }
  search.neighbors.setWholeMode(mode);
  search.judge();
}
