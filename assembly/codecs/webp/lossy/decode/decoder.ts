// Decodes a key frame a row of macroblocks at a time. Two rows of tiles are held, since filtering one changes the one above.
import { allocate, create } from "../../../../memory";
import { MAX_MACROBLOCK_BYTES, ROW_CUT_SHORT, ROW_DONE, ROW_NEEDS_INPUT } from "../constants";
import { DC_BLOCK, Neighbors } from "../neighbors";
import { Planes, tilesToPlanes } from "../planes";
import { keepSubblock, predictChroma, predictLuma, predictSubblock, startSubblocks, subblockEdge } from "../predict";
import { addChroma, addLevels, addWholeLuma, LEVELS, Steps } from "../residual";
import {
  CHROMA_PROBABILITIES,
  CHROMA_TREE,
  LUMA_PROBABILITIES,
  LUMA_TREE,
  SEGMENT_TREE,
  SPLIT,
  SUBBLOCK_TREE,
  subblockProbabilities,
} from "../syntax";
import { BLOCK, LUMA_BLOCKS, TILE } from "../tile";
import { COEFFICIENTS } from "../transform";
import { BoolReader } from "./bool-reader";
import { Header, readHeader } from "./header";
import { FILTER_LINES, filterTile, LoopFilter } from "./loop-filter";
import { readLevels } from "./tokens";

const GRAY: u8 = 128;

@unmanaged
class Decoder {
  header: Header;
  /** The first partition, which goes on from the header with each macroblock's modes. */
  modes: BoolReader;
  neighbors: Neighbors;
  filter: LoopFilter;
  tiles: usize;
  /** All zero between macroblocks. */
  levels: usize;
  subblockModes: usize;

  @inline tileAt(x: u32, y: u32): usize {
    return this.tiles + ((y & 1) * this.neighbors.columns + x) * TILE;
  }
}

export function vp8CreateReader(): usize {
  const reader = create<BoolReader>();
  reader.value = 1 << 63;
  reader.range = 255 << 56;
  return changetype<usize>(reader);
}

/** How many of the bytes that a reader was given it has yet to load. */
export function vp8Unread(reader: usize): i32 {
  return <i32>(changetype<BoolReader>(reader).end - changetype<BoolReader>(reader).next);
}

/** Gives a reader its next bytes, starting with those unread. `MAX_MACROBLOCK_BYTES` of zeroes follow the last. */
export function vp8Feed(pointer: usize, bytes: usize, length: usize, hasMore: bool): void {
  const reader = changetype<BoolReader>(pointer);
  reader.next = bytes;
  reader.end = bytes + length;
  reader.hasMore = hasMore;
}

/** Reads the header from a reader that has all of the first partition. Returns 0 if that ends too soon. */
export function vp8CreateDecoder(modes: usize, columns: u32): usize {
  const decoder = create<Decoder>();
  decoder.modes = changetype<BoolReader>(modes);
  decoder.header = readHeader(decoder.modes);
  if (decoder.modes.overran()) return 0;
  decoder.neighbors = Neighbors.create(columns);
  decoder.filter = create<LoopFilter>();
  decoder.filter.isSimple = decoder.header.hasSimpleFilter;
  decoder.filter.sharpness = decoder.header.sharpness;
  decoder.filter.lines = allocate(FILTER_LINES);
  decoder.tiles = allocate(2 * columns * TILE);
  decoder.levels = allocate(LEVELS);
  decoder.subblockModes = allocate(LUMA_BLOCKS);
  return changetype<usize>(decoder);
}

export function vp8Partitions(decoder: usize): i32 {
  return changetype<Decoder>(decoder).header.partitions;
}

/** Decodes the rest of the current row, from the token partition that it belongs to. */
export function vp8DecodeRow(pointer: usize, partition: usize): i32 {
  const decoder = changetype<Decoder>(pointer);
  const tokens = changetype<BoolReader>(partition);
  do {
    if (tokens.hasMore && tokens.end - tokens.next < <usize>MAX_MACROBLOCK_BYTES) return ROW_NEEDS_INPUT;
  } while (decodeMacroblock(decoder, tokens) && !tokens.overran() && !decoder.modes.overran());
  return tokens.overran() || decoder.modes.overran() ? ROW_CUT_SHORT : ROW_DONE;
}

/** Makes grey whatever has not been decoded of a row. */
export function vp8BlankRow(pointer: usize, y: u32): void {
  const decoder = changetype<Decoder>(pointer);
  const neighbors = decoder.neighbors;
  if (y < neighbors.y) return;
  const x = y == neighbors.y ? neighbors.x : 0;
  memory.fill(decoder.tileAt(x, y), GRAY, (neighbors.columns - x) * TILE);
}

/** Writes out a row, once the row below it has been decoded. */
export function vp8WriteRow(decoder: usize, y: u32, planes: usize, expands: bool): void {
  tilesToPlanes(changetype<Decoder>(decoder).tileAt(0, y), changetype<Planes>(planes), expands);
}

/** Returns whether the row goes on. */
function decodeMacroblock(decoder: Decoder, tokens: BoolReader): bool {
  const header = decoder.header;
  const modes = decoder.modes;
  const neighbors = decoder.neighbors;
  const levels = decoder.levels;
  const segment = header.segment(header.hasSegmentMap ? modes.tree(SEGMENT_TREE, header.segmentProbabilities) : 0);
  const isSkipped = header.hasSkipFlags && modes.decide(header.skipProbability);
  const lumaMode = modes.tree(LUMA_TREE, LUMA_PROBABILITIES);
  const split = lumaMode == SPLIT;
  if (split) readSubblockModes(decoder);
  else neighbors.setWholeMode(lumaMode);
  const chromaMode = modes.tree(CHROMA_TREE, CHROMA_PROBABILITIES);

  let coded: u32 = 0;
  if (isSkipped) neighbors.setSkipped(split);
  else coded = readLevels(tokens, header.tokenProbabilities, neighbors, split, levels);

  const x = neighbors.x;
  const y = neighbors.y;
  const tile = decoder.tileAt(x, y);
  if (split) {
    rebuildSubblocks(decoder, tile, coded, segment.luma);
  } else {
    predictLuma(neighbors, lumaMode, tile);
    addWholeLuma(tile, levels, coded, segment.luma, segment.lumaDc);
  }
  predictChroma(neighbors, chromaMode, tile);
  addChroma(tile, levels, coded, segment.chroma);
  if (coded) clearLevels(levels);
  const goesOn = neighbors.advance(tile);

  const level = split ? segment.splitLevel : segment.wholeLevel;
  if (level) {
    decoder.filter.setLevel(level);
    filterTile(decoder.filter, tile, x ? tile - TILE : 0, y ? decoder.tileAt(x, y - 1) : 0, split || coded != 0);
  }
  return goesOn;
}

function readSubblockModes(decoder: Decoder): void {
  const neighbors = decoder.neighbors;
  for (let block = 0; block < LUMA_BLOCKS; block++) {
    const probabilities = subblockProbabilities(neighbors.above.modeAt(block & 3), neighbors.left.modeAt(block >> 2));
    const mode = decoder.modes.tree(SUBBLOCK_TREE, probabilities);
    neighbors.setSubblockMode(block, mode);
    store<u8>(decoder.subblockModes + block, mode);
  }
}

function rebuildSubblocks(decoder: Decoder, tile: usize, coded: u32, steps: Steps): void {
  const edges = decoder.neighbors.edges;
  startSubblocks(decoder.neighbors);
  for (let block = 0; block < LUMA_BLOCKS; block++) {
    let samples = predictSubblock(subblockEdge(edges, block), load<u8>(decoder.subblockModes + block));
    if ((coded >> block) & 1) samples = addLevels(samples, decoder.levels + block * COEFFICIENTS, steps);
    keepSubblock(edges, block, samples);
    v128.store(tile + block * BLOCK, samples);
  }
}

/** `memory.fill` is a call out of WebAssembly, which costs more than this. */
// @inline
function clearLevels(levels: usize): void {
  for (let at = levels; at <= levels + DC_BLOCK * COEFFICIENTS; at += COEFFICIENTS) {
    v128.store(at, i16x8.splat(0));
    v128.store(at, i16x8.splat(0), 16);
  }
}
