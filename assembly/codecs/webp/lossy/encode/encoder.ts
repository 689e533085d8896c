// Encodes a key frame. Rows are read some way ahead of being coded, and tokens and modes are held after, until
// their probabilities are known.
import { allocate, create } from "../../../../memory";
import { MAX_MACROBLOCK_TOKEN_BYTES } from "../constants";
import { Neighbors } from "../neighbors";
import { Planes, planesToTile } from "../planes";
import { SEGMENTS } from "../syntax";
import { TILE } from "../tile";
import { BoolWriter } from "./bool-writer";
import { gradeOf } from "./exposure";
import { searchMacroblock } from "./macroblock";
import { Choice, ModeModel } from "./modes";
import { Plan } from "./plan";
import { createBitCosts } from "./rates";
import { Search, Trial } from "./search";
import { TokenModel } from "./token-model";

/** The token model first adapts after this many bytes of tokens, and then each time that they have grown by half. */
const FIRST_ADAPTATION: u32 = 4096;

@unmanaged
export class Encoder {
  neighbors: Neighbors;
  search: Search;
  tokens: TokenModel;
  modes: ModeModel;
  plan: Plan;
  step: f32;
  rows: u32;
  /** A ring of `rowsAhead` rows of the source, and how many have been put in it. */
  tiles: usize;
  rowsAhead: u32;
  rowsRead: u32;
  choices: usize;
  skipped: u32;
  /** How many bytes of tokens have been counted, and at how many the model next adapts: 0 once it is fixed. */
  counted: u32;
  adaptAt: u32;
  heldEnd: usize;

  @inline tileAt(x: u32, y: u32): usize {
    return this.tiles + ((y % this.rowsAhead) * this.neighbors.columns + x) * TILE;
  }

  @inline choiceAt(x: u32, y: u32): Choice {
    return changetype<Choice>(this.choices + (y * this.neighbors.columns + x) * <u32>offsetof<Choice>());
  }
}

export function vp8CreateEncoder(
  columns: u32,
  rows: u32,
  rowsAhead: u32,
  step: f32,
  subblockTries: i32,
  wholeTries: i32,
  margin: f32,
  usesTrellis: bool,
): usize {
  const encoder = create<Encoder>();
  const bitCosts = createBitCosts();
  encoder.rows = rows;
  encoder.rowsAhead = rowsAhead;
  encoder.step = step;
  encoder.adaptAt = FIRST_ADAPTATION;
  encoder.neighbors = Neighbors.create(columns);
  encoder.tokens = TokenModel.create(bitCosts);
  encoder.modes = ModeModel.create(bitCosts, columns * rows);
  encoder.plan = Plan.create(encoder.modes.hasRoomForFlags ? SEGMENTS : 1);
  encoder.search = Search.create(encoder.neighbors, encoder.modes, encoder.tokens.rates);
  encoder.search.subblockTries = subblockTries;
  encoder.search.wholeTries = wholeTries;
  encoder.search.margin = margin;
  encoder.search.usesTrellis = usesTrellis;
  encoder.tiles = allocate(rowsAhead * columns * TILE);
  encoder.choices = allocate(rows * columns * <u32>offsetof<Choice>());
  return changetype<usize>(encoder);
}

/** Takes the next row of the source. Once `rowsAhead` are waiting, one must be encoded first. */
export function vp8ReadRow(pointer: usize, planes: usize): void {
  const encoder = changetype<Encoder>(pointer);
  const columns = encoder.neighbors.columns;
  const y = encoder.rowsRead++;
  for (let x: u32 = 0, tile = encoder.tileAt(0, y); x < columns; x++, tile += TILE) {
    planesToTile(changetype<Planes>(planes), x, tile);
    const grade = gradeOf(tile);
    encoder.choiceAt(x, y).grade = <u8>grade;
    encoder.plan.grade(grade).macroblocks += 1;
  }
  if (encoder.rowsRead == encoder.rowsAhead)
    encoder.plan.draw(encoder.step, <f32>((encoder.rows - encoder.rowsAhead) * columns));
}

/** Encodes the rest of the current row, as far as its tokens fit between `held` and `limit`. Returns whether it did. */
export function vp8EncodeRow(pointer: usize, held: usize, limit: usize): bool {
  const encoder = changetype<Encoder>(pointer);
  encoder.heldEnd = held;
  do {
    if (limit - encoder.heldEnd < <usize>MAX_MACROBLOCK_TOKEN_BYTES) return false;
  } while (encodeMacroblock(encoder));
  encoder.modes.pace(encoder.rows - encoder.neighbors.y);
  return true;
}

export function vp8HeldEnd(encoder: usize): usize {
  return changetype<Encoder>(encoder).heldEnd;
}

/** Writes held tokens. The first call fixes the frame's probabilities. */
export function vp8WriteTokens(pointer: usize, writer: usize, held: usize, end: usize): void {
  const encoder = changetype<Encoder>(pointer);
  if (encoder.adaptAt) encoder.tokens.adapt();
  encoder.adaptAt = 0;
  encoder.tokens.write(changetype<BoolWriter>(writer), held, end);
}

/** Returns whether the row goes on. */
function encodeMacroblock(encoder: Encoder): bool {
  const neighbors = encoder.neighbors;
  const choice = encoder.choiceAt(neighbors.x, neighbors.y);
  const grade = encoder.plan.grade(choice.grade);
  const segment = encoder.plan.segment(grade.segment);
  searchMacroblock(encoder.search, encoder.tileAt(neighbors.x, neighbors.y), segment, grade);

  const luma = encoder.search.best;
  const chroma = encoder.search.chroma;
  segment.macroblocks++;
  encoder.modes.spend(luma.modeRate + chroma.modeRate);
  choice.lumaMode = <u8>luma.mode;
  choice.chromaMode = <u8>chroma.mode;
  choice.subblockModes = luma.subblockModes;
  choice.isSkipped = encoder.modes.hasRoomForFlags && !(luma.coded | chroma.coded);
  if (choice.isSkipped) {
    encoder.skipped++;
  } else {
    hold(encoder, luma);
    hold(encoder, chroma);
  }
  return neighbors.advance(luma.tile);
}

function hold(encoder: Encoder, trial: Trial): void {
  const from = trial.tokens;
  const to = encoder.heldEnd;
  const bytes = <u32>(trial.tokensEnd - from);
  for (let at: u32 = 0; at < bytes; at += 16) v128.store(to + at, v128.load(from + at));
  encoder.heldEnd += bytes;
  if (!encoder.adaptAt) return;
  encoder.tokens.count(from, trial.tokensEnd);
  encoder.counted += bytes;
  if (encoder.counted < encoder.adaptAt) return;
  encoder.tokens.adapt();
  encoder.adaptAt = encoder.counted + encoder.counted / 2;
}
