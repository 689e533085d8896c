// The frame header, at the start of the first partition (RFC 6386, sections 9 and 19.2).
import { allocate, create } from "../../../../memory";
import { Steps } from "../residual";
import {
  BAND_AT,
  BANDS,
  BLOCK_TYPES,
  CHROMA,
  CONTEXTS,
  LUMA_DC,
  LUMA_WHOLE,
  SEGMENTS,
  TOKEN_CONTEXTS,
  TOKEN_NODES,
} from "../syntax";
import { DEFAULT_TOKEN_PROBABILITIES, KEEP_PROBABILITIES } from "../tables";
import { BoolReader } from "./bool-reader";
import { CONTEXT_STRIDE, POSITION_STRIDE, TYPE_STRIDE } from "./tokens";

const MAX_FILTER_LEVEL = 63;

@unmanaged
export class Segment {
  luma: Steps;
  lumaDc: Steps;
  chroma: Steps;
  /** The quantiser index and the filter level as the header gives them, which may be as changes to the frame's. */
  quantizer: i32;
  filter: i32;
  /** The filter level for macroblocks that are predicted whole, and for those that are split. */
  wholeLevel: i32;
  splitLevel: i32;
}

@unmanaged
export class Header {
  segments: usize;
  segmentsAreAbsolute: bool;
  hasSegmentMap: bool;
  segmentProbabilities: usize;
  hasSimpleFilter: bool;
  sharpness: i32;
  partitions: i32;
  /** By block type, position and context. */
  tokenProbabilities: usize;
  hasSkipFlags: bool;
  skipProbability: u32;

  @inline segment(index: u32): Segment {
    return changetype<Segment>(this.segments + index * offsetof<Segment>());
  }
}

export function readHeader(reader: BoolReader): Header {
  const header = create<Header>();
  header.segments = allocate(SEGMENTS * offsetof<Segment>());
  reader.literal(2); // The colour space has one meaning, and clamping is right whether or not it is needed.
  if (reader.flag()) readSegmentation(reader, header);
  readFilter(reader, header);
  header.partitions = 1 << reader.literal(2);
  readQuantizers(reader, header);
  reader.flag(); // Whether later frames keep these probabilities.
  header.tokenProbabilities = readTokenProbabilities(reader);
  header.hasSkipFlags = reader.flag();
  if (header.hasSkipFlags) header.skipProbability = reader.literal(8);
  return header;
}

function readSegmentation(reader: BoolReader, header: Header): void {
  header.hasSegmentMap = reader.flag();
  if (reader.flag()) {
    header.segmentsAreAbsolute = reader.flag();
    for (let i = 0; i < SEGMENTS; i++) header.segment(i).quantizer = reader.optionalSigned(7);
    for (let i = 0; i < SEGMENTS; i++) header.segment(i).filter = reader.optionalSigned(6);
  }
  if (!header.hasSegmentMap) return;
  header.segmentProbabilities = allocate(SEGMENTS);
  for (let i = 0; i < SEGMENTS - 1; i++)
    store<u8>(header.segmentProbabilities + i, reader.flag() ? reader.literal(8) : 255);
}

function readFilter(reader: BoolReader, header: Header): void {
  header.hasSimpleFilter = reader.flag();
  const frameLevel = reader.literal(6);
  header.sharpness = reader.literal(3);
  let intraChange = 0;
  let splitChange = 0;
  // Changes by reference frame and by mode, of which a key frame uses the first of each four.
  if (reader.flag() && reader.flag()) {
    for (let i = 0; i < 8; i++) {
      const change = reader.optionalSigned(6);
      if (i == 0) intraChange = change;
      if (i == 4) splitChange = change;
    }
  }
  if (!frameLevel) return;
  for (let i = 0; i < SEGMENTS; i++) {
    const segment = header.segment(i);
    const level = segment.filter + (header.segmentsAreAbsolute ? 0 : frameLevel) + intraChange;
    segment.wholeLevel = min(max(level, 0), MAX_FILTER_LEVEL);
    segment.splitLevel = min(max(level + splitChange, 0), MAX_FILTER_LEVEL);
  }
}

function readQuantizers(reader: BoolReader, header: Header): void {
  const frameIndex = reader.literal(7);
  const lumaDc = reader.optionalSigned(4);
  const dcBlockDc = reader.optionalSigned(4);
  const dcBlockAc = reader.optionalSigned(4);
  const chromaDc = reader.optionalSigned(4);
  const chromaAc = reader.optionalSigned(4);
  for (let i = 0; i < SEGMENTS; i++) {
    const segment = header.segment(i);
    const index = segment.quantizer + (header.segmentsAreAbsolute ? 0 : frameIndex);
    segment.luma = create<Steps>();
    segment.lumaDc = create<Steps>();
    segment.chroma = create<Steps>();
    segment.luma.set(LUMA_WHOLE, index + lumaDc, index);
    segment.lumaDc.set(LUMA_DC, index + dcBlockDc, index + dcBlockAc);
    segment.chroma.set(CHROMA, index + chromaDc, index + chromaAc);
  }
}

function readTokenProbabilities(reader: BoolReader): usize {
  const byBand = allocate(TOKEN_CONTEXTS * TOKEN_NODES);
  for (let i = 0; i < TOKEN_CONTEXTS * TOKEN_NODES; i++) {
    const isNew = reader.decide(load<u8>(KEEP_PROBABILITIES + i));
    store<u8>(byBand + i, isNew ? reader.literal(8) : <i32>load<u8>(DEFAULT_TOKEN_PROBABILITIES + i));
  }
  const byPosition = allocate(BLOCK_TYPES * TYPE_STRIDE);
  for (let type = 0; type < BLOCK_TYPES; type++) {
    for (let position = 0; position < 16; position++) {
      const from = byBand + (type * BANDS + load<u8>(BAND_AT + position)) * CONTEXTS * TOKEN_NODES;
      memory.copy(byPosition + type * TYPE_STRIDE + position * POSITION_STRIDE, from, CONTEXTS * CONTEXT_STRIDE);
    }
  }
  return byPosition;
}
