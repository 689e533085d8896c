// Decides which trials a macroblock is worth, and rebuilds it as a decoder will.
import { addChroma, addWholeLuma } from "../residual";
import { SPLIT } from "../syntax";
import { BLOCK, CHROMA_START, TILE } from "../tile";
import { estimateFor } from "./estimates";
import { Grade } from "./plan";
import { Segment } from "./quantizer";
import { BIT } from "./rates";
import { Search } from "./search";
import { trySplit } from "./split";
import { BUSY_BITS, LEAST_BITS_TO_SPLIT, RATE_PRICE } from "./tuning";
import { estimateWhole, tryWhole } from "./whole";

/** Leaves the chroma's trial in `search.chroma`, and the luma's, with all the samples, in `search.best`. */
export function searchMacroblock(search: Search, source: usize, segment: Segment, grade: Grade): void {
  search.source = source;
  search.segment = segment;
  segment.luma.weigh(grade.lumaWorth);
  segment.lumaDc.weigh(grade.lumaWorth);
  segment.chroma.weigh(grade.chromaWorth);

  search.open(RATE_PRICE / sqrt(grade.chromaWorth));
  estimateWhole(search, true);
  tryWhole(search, true);
  const chroma = search.close();
  search.best = search.chroma;
  search.chroma = chroma;

  search.open(RATE_PRICE / sqrt(grade.lumaWorth));
  searchLuma(search);
  const luma = search.close();

  if (luma.mode != SPLIT) addWholeLuma(luma.tile, luma.levels, luma.coded, segment.luma, segment.lumaDc);
  for (let at = CHROMA_START; at < TILE; at += BLOCK) v128.store(luma.tile + at, v128.load(chroma.tile + at));
  addChroma(luma.tile, chroma.levels, chroma.coded, segment.chroma);
}

/** Whichever is likelier to win goes first, and the other only if it stands a chance. */
function searchLuma(search: Search): void {
  const whole = <f32>estimateWhole(search, false);
  const maySplit = search.subblockTries > 0 && !search.modes.isStarved;
  if (maySplit && whole > estimateFor(BUSY_BITS * <f32>BIT, search.ratePrice)) {
    if (whole < <f32>trySplit(search) * search.margin) tryWhole(search, false);
  } else {
    tryWhole(search, false);
    if (maySplit && <f32>search.best.cost * search.margin > LEAST_BITS_TO_SPLIT * <f32>BIT) trySplit(search);
  }
}
