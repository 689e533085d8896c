// Encodes a key frame in one pass over its rows, holding its tokens and modes until their probabilities are known.
import { allocate, create } from "../../../../memory";
import { MAX_MACROBLOCK_TOKEN_BYTES } from "../constants";
import { Neighbors } from "../neighbors";
import { Planes, planesToTile } from "../planes";
import { SEGMENT_TREE, SEGMENTS } from "../syntax";
import { BoolWriter, pathsOf } from "./bool-writer";
import { exposure } from "./estimates";
import { Choice, ModeModel } from "./modes";
import { Offsets, Segment } from "./quantizer";
import { BIT, createBitCosts, probabilityFor } from "./rates";
import { PLAIN_THRIFT, Search, searchMacroblock, Trial } from "./search";
import { TokenModel } from "./tokens";
import {
  BITS_PER_SQUARED_STEP,
  CHROMA_MASKING,
  FILTER_SHARPNESS,
  FINEST_STEP,
  LEAST_EXPOSURE,
  LUMA_MASKING,
  SEGMENT_RATIO,
  TYPICAL_EXPOSURE,
} from "./tuning";

/** The first partition's size has 19 bits. This leaves room for the header, and for the coder's rounding. */
const MODE_BITS = 500_000 * 8;
/** In a larger frame, modes leave no room for segments and skip flags, which take up to three bits a macroblock. */
const MAX_FLAGGED_MACROBLOCKS: u32 = 400_000;
const MAX_MODE_BYTES = 120;
const MAX_THRIFT = 256 * PLAIN_THRIFT;

@unmanaged
class Encoder {
  neighbors: Neighbors;
  search: Search;
  tokens: TokenModel;
  modes: ModeModel;
  rows: u32;
  step: f32;
  offsets: Offsets;
  segments: usize;
  hasFlags: bool;
  skipped: u32;
  choices: usize;
  /** The rate that modes may still take, beyond the cheapest for each macroblock; and that at the row's start. */
  spareRate: i32;
  spareRateBeforeRow: i32;
  /** How many bytes of tokens have been counted, and at how many the model next adapts. 0 once it is fixed. */
  counted: u32;
  adaptAt: u32;
  heldEnd: usize;
  segmentPaths: usize;
  segmentProbabilities: usize;
  skipProbability: u32;

  @inline segment(index: u32): Segment {
    return changetype<Segment>(this.segments + index * offsetof<Segment>());
  }

  @inline choice(): Choice {
    const neighbors = this.neighbors;
    return changetype<Choice>(this.choices + (neighbors.y * neighbors.columns + neighbors.x) * offsetof<Choice>());
  }
}

export function vp8CreateEncoder(
  columns: u32,
  rows: u32,
  step: f32,
  subblockTries: i32,
  wholeTries: i32,
  usesTrellis: bool,
): usize {
  const encoder = create<Encoder>();
  const bitCosts = createBitCosts();
  const macroblocks = columns * rows;
  encoder.rows = rows;
  encoder.step = step;
  encoder.neighbors = Neighbors.create(columns);
  encoder.tokens = TokenModel.create(bitCosts);
  encoder.modes = ModeModel.create(bitCosts);
  encoder.search = Search.create(encoder.neighbors, encoder.modes, encoder.tokens.rates);
  encoder.search.subblockTries = subblockTries;
  encoder.search.triesSplit = subblockTries > 0;
  encoder.search.wholeTries = wholeTries;
  encoder.search.usesTrellis = usesTrellis;
  encoder.hasFlags = macroblocks <= MAX_FLAGGED_MACROBLOCKS;
  encoder.spareRate = MODE_BITS * BIT - macroblocks * (encoder.modes.leastRate() + (encoder.hasFlags ? 3 * BIT : 0));
  encoder.spareRateBeforeRow = encoder.spareRate;
  encoder.adaptAt = 4096;
  encoder.choices = allocate(macroblocks * <u32>offsetof<Choice>());
  encoder.segmentPaths = pathsOf(SEGMENT_TREE, SEGMENTS);
  encoder.segmentProbabilities = allocate(SEGMENTS);
  encoder.offsets = Offsets.create(step);
  encoder.segments = allocate(SEGMENTS * <u32>offsetof<Segment>());
  for (let i = 0; i < SEGMENTS; i++)
    encoder
      .segment(i)
      .set(encoder.hasFlags ? step * FINEST_STEP * Mathf.pow(SEGMENT_RATIO, <f32>i) : step, encoder.offsets);
  return changetype<usize>(encoder);
}

/** Encodes the rest of the current row, as far as its tokens fit between `held` and `limit`. Returns whether it did. */
export function vp8EncodeRow(pointer: usize, planes: usize, held: usize, limit: usize): bool {
  const encoder = changetype<Encoder>(pointer);
  encoder.heldEnd = held;
  do {
    if (limit - encoder.heldEnd < <usize>MAX_MACROBLOCK_TOKEN_BYTES) return false;
  } while (encodeMacroblock(encoder, changetype<Planes>(planes)));
  pace(encoder);
  return true;
}

export function vp8HeldEnd(encoder: usize): usize {
  return changetype<Encoder>(encoder).heldEnd;
}

/** Makes modes dearer while a row takes more than its share of the first partition. */
function pace(encoder: Encoder): void {
  const search = encoder.search;
  const share = encoder.spareRateBeforeRow / <i32>(encoder.rows - encoder.neighbors.y + 1);
  const isOver = encoder.spareRateBeforeRow - encoder.spareRate > share;
  search.thrift = isOver ? min((search.thrift * 5) / 4, MAX_THRIFT) : max((search.thrift * 4) / 5, PLAIN_THRIFT);
  encoder.spareRateBeforeRow = encoder.spareRate;
}

/** Returns whether the row goes on. */
function encodeMacroblock(encoder: Encoder, planes: Planes): bool {
  const search = encoder.search;
  planesToTile(planes, encoder.neighbors.x, search.source);
  const exposed = Mathf.log2((exposure(search.source) + LEAST_EXPOSURE) / TYPICAL_EXPOSURE);
  const worth = Mathf.pow(2, exposed * LUMA_MASKING);
  // The step that suits an error's worth is one over its square root.
  let index = 0;
  let bound = FINEST_STEP * FINEST_STEP * SEGMENT_RATIO;
  for (; index < SEGMENTS - 1 && worth * bound < 1; index++) bound *= SEGMENT_RATIO * SEGMENT_RATIO;
  const segment = encoder.segment(index);
  const importance = BITS_PER_SQUARED_STEP / (encoder.step * encoder.step);
  search.isStarved = encoder.spareRate < MAX_MODE_BYTES * 8 * BIT;
  searchMacroblock(search, segment, importance * worth, importance * Mathf.pow(2, exposed * CHROMA_MASKING));

  const luma = search.best;
  const chroma = search.chroma;
  const choice = encoder.choice();
  choice.segment = <u8>index;
  choice.isSkipped = encoder.hasFlags && !(luma.coded | chroma.coded);
  choice.lumaMode = <u8>luma.mode;
  choice.chromaMode = <u8>chroma.mode;
  choice.subblockModes = search.subblockModes;
  segment.macroblocks++;
  encoder.spareRate -= luma.modeRate + chroma.modeRate - encoder.modes.leastRate();
  if (choice.isSkipped) {
    encoder.skipped++;
  } else {
    hold(encoder, luma);
    hold(encoder, chroma);
  }
  return encoder.neighbors.advance(luma.tile);
}

function hold(encoder: Encoder, trial: Trial): void {
  const bytes = <u32>(trial.tokensEnd - trial.tokens);
  for (let at: u32 = 0; at < bytes; at += 16) v128.store(encoder.heldEnd + at, v128.load(trial.tokens + at));
  encoder.heldEnd += bytes;
  if (!encoder.adaptAt) return;
  encoder.tokens.count(trial.tokens, trial.tokensEnd);
  encoder.counted += bytes;
  if (encoder.counted < encoder.adaptAt) return;
  encoder.tokens.adapt();
  encoder.adaptAt = encoder.counted + encoder.counted / 2;
}

export function vp8CreateWriter(capacity: u32): usize {
  return changetype<usize>(BoolWriter.create(capacity));
}

export function vp8FinishWriter(writer: usize): void {
  changetype<BoolWriter>(writer).finish();
}

/** Writes held tokens. The first call fixes the frame's probabilities. */
export function vp8WriteTokens(pointer: usize, writer: usize, held: usize, end: usize): void {
  const encoder = changetype<Encoder>(pointer);
  if (encoder.adaptAt) encoder.tokens.adapt();
  encoder.adaptAt = 0;
  encoder.tokens.write(changetype<BoolWriter>(writer), held, end);
}

export function vp8WriteHeader(pointer: usize, output: usize): void {
  const encoder = changetype<Encoder>(pointer);
  const writer = changetype<BoolWriter>(output);
  writer.literal(0, 2); // The colour space, and that samples need clamping.
  writer.flag(encoder.hasFlags);
  if (encoder.hasFlags) {
    writer.literal(0b111, 3); // A map and values follow, and the values are absolute.
    for (let i = 0; i < SEGMENTS; i++) writer.optionalSigned(encoder.segment(i).index, 7);
    for (let i = 0; i < SEGMENTS; i++) writer.optionalSigned(encoder.segment(i).filterLevel, 6);
    const a = <f32>encoder.segment(0).macroblocks;
    const b = <f32>encoder.segment(1).macroblocks;
    const c = <f32>encoder.segment(2).macroblocks;
    const d = <f32>encoder.segment(3).macroblocks;
    store<u8>(encoder.segmentProbabilities, probabilityFor(a + b, c + d));
    store<u8>(encoder.segmentProbabilities, probabilityFor(a, b), 1);
    store<u8>(encoder.segmentProbabilities, probabilityFor(c, d), 2);
    for (let i = 0; i < SEGMENTS - 1; i++) writer.literal(256 | <u32>load<u8>(encoder.segmentProbabilities + i), 9);
  }
  const last = encoder.segment(SEGMENTS - 1);
  writer.flag(false); // The normal loop filter.
  writer.literal(last.filterLevel, 6);
  writer.literal(<u32>FILTER_SHARPNESS, 3);
  writer.flag(false); // No changes to the filter by mode.
  writer.literal(0, 2); // One token partition. The last has no size field, and so no limit.
  writer.literal(last.index, 7);
  writer.optionalSigned(encoder.offsets.lumaDc, 4);
  writer.optionalSigned(encoder.offsets.dcBlockDc, 4);
  writer.optionalSigned(encoder.offsets.dcBlockAc, 4);
  writer.optionalSigned(encoder.offsets.chromaDc, 4);
  writer.optionalSigned(encoder.offsets.chromaAc, 4);
  writer.flag(false); // No later frame needs these probabilities.
  encoder.tokens.writeProbabilities(writer);
  writer.flag(encoder.skipped > 0);
  encoder.skipProbability = probabilityFor(
    <f32>(encoder.neighbors.columns * encoder.rows - encoder.skipped),
    <f32>encoder.skipped,
  );
  if (encoder.skipped) writer.literal(encoder.skipProbability, 8);
  encoder.neighbors.restart();
}

/** Writes the next row's modes, after the header. */
export function vp8WriteModes(pointer: usize, output: usize): void {
  const encoder = changetype<Encoder>(pointer);
  const writer = changetype<BoolWriter>(output);
  do {
    const choice = encoder.choice();
    writer.makeRoom();
    if (encoder.hasFlags)
      writer.tree(
        SEGMENT_TREE,
        encoder.segmentProbabilities,
        load<u16>(encoder.segmentPaths + 2 * <u32>choice.segment),
      );
    if (encoder.skipped) writer.put(encoder.skipProbability, <u32>choice.isSkipped);
    encoder.modes.write(writer, choice, encoder.neighbors);
  } while (encoder.neighbors.moveOn());
}
