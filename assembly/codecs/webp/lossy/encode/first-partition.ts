// Writes the frame header and each macroblock's modes (RFC 6386, section 19), once every row has been encoded.
import { SEGMENTS } from "../syntax";
import { BoolWriter } from "./bool-writer";
import { Encoder } from "./encoder";
import { Plan } from "./plan";
import { probabilityFor } from "./rates";

/** The probability at a node of the segment tree: the root, then one for each pair. */
function segmentProbability(plan: Plan, node: u32): u32 {
  if (node)
    return probabilityFor(<f32>plan.segment(2 * node - 2).macroblocks, <f32>plan.segment(2 * node - 1).macroblocks);
  const firstPair = plan.segment(0).macroblocks + plan.segment(1).macroblocks;
  return probabilityFor(<f32>firstPair, <f32>(plan.segment(2).macroblocks + plan.segment(3).macroblocks));
}

function skipProbability(encoder: Encoder): u32 {
  return probabilityFor(<f32>(encoder.neighbors.columns * encoder.rows - encoder.skipped), <f32>encoder.skipped);
}

function writeSegmentation(writer: BoolWriter, plan: Plan): void {
  writer.literal(0b111, 3); // A map and values follow, and the values are absolute.
  for (let i = 0; i < SEGMENTS; i++) writer.optionalSigned(plan.segment(i).index, 7);
  for (let i = 0; i < SEGMENTS; i++) writer.optionalSigned(plan.segment(i).filterLevel, 6);
  for (let node = 0; node < SEGMENTS - 1; node++) {
    writer.flag(true);
    writer.literal(segmentProbability(plan, node), 8);
  }
}

export function vp8WriteHeader(pointer: usize, output: usize): void {
  const encoder = changetype<Encoder>(pointer);
  const writer = changetype<BoolWriter>(output);
  const plan = encoder.plan;
  const coarsest = plan.segment(plan.segmentCount - 1);
  writer.literal(0, 2); // The colour space, and that samples need clamping.
  writer.flag(plan.segmentCount > 1);
  if (plan.segmentCount > 1) writeSegmentation(writer, plan);
  writer.flag(false); // The normal loop filter.
  writer.literal(coarsest.filterLevel, 6);
  writer.literal(0, 3); // No added sharpness.
  writer.flag(false); // No changes to the filter by mode.
  writer.literal(0, 2); // One token partition. The last has no size field, and so no limit.
  writer.literal(coarsest.index, 7);
  writer.optionalSigned(plan.offsets.lumaDc, 4);
  writer.optionalSigned(plan.offsets.dcBlockDc, 4);
  writer.optionalSigned(plan.offsets.dcBlockAc, 4);
  writer.optionalSigned(plan.offsets.chromaDc, 4);
  writer.optionalSigned(plan.offsets.chromaAc, 4);
  writer.flag(false); // No later frame needs these probabilities.
  encoder.tokens.writeProbabilities(writer);
  writer.flag(encoder.skipped > 0);
  if (encoder.skipped) writer.literal(skipProbability(encoder), 8);
  encoder.neighbors.restart();
}

/** Writes the next row's modes, after the header. */
export function vp8WriteModes(pointer: usize, output: usize): void {
  const encoder = changetype<Encoder>(pointer);
  const writer = changetype<BoolWriter>(output);
  const neighbors = encoder.neighbors;
  const plan = encoder.plan;
  const ofSkip = skipProbability(encoder);
  const ofPair = segmentProbability(plan, 0);
  const inFirstPair = segmentProbability(plan, 1);
  const inSecondPair = segmentProbability(plan, 2);
  do {
    const choice = encoder.choiceAt(neighbors.x, neighbors.y);
    writer.makeRoom();
    if (plan.segmentCount > 1) {
      const segment = plan.grade(choice.grade).segment;
      writer.put(ofPair, segment >> 1);
      writer.put(segment < 2 ? inFirstPair : inSecondPair, segment & 1);
    }
    if (encoder.skipped) writer.put(ofSkip, <u32>choice.isSkipped);
    encoder.modes.write(writer, choice, neighbors);
  } while (neighbors.moveOn());
}
