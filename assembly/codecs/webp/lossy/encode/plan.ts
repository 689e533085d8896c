// Spreads quality over a frame: from how many macroblocks have each grade, the segments and what errors are worth.
import { allocate, create } from "../../../../memory";
import { SEGMENTS } from "../syntax";
import { BLANK, GRADES, GRADES_PER_OCTAVE } from "./exposure";
import { Offsets, Segment } from "./quantizer";
import { BITS_PER_SQUARED_STEP, CHROMA_MASKING, LUMA_MASKING, STEP_FOLLOWS, TYPICAL_OCTAVES } from "./tuning";

const CLUSTERING_ROUNDS = 6;

@unmanaged
export class Grade {
  macroblocks: f32;
  segment: u32;
  /** The bits that a squared error of 1 in a coefficient is worth. */
  lumaWorth: f32;
  chromaWorth: f32;
}

/** 2 to the power of some grades, in octaves. */
// @inline
function factorFor(grades: f32): f32 {
  return Mathf.pow(2, grades / GRADES_PER_OCTAVE);
}

@unmanaged
export class Plan {
  grades: usize;
  segments: usize;
  offsets: Offsets;
  /** 1 or `SEGMENTS`. */
  segmentCount: i32;

  /** All that the plan holds is allocated here, before there is anything to plan by. */
  static create(segmentCount: i32): Plan {
    const plan = create<Plan>();
    plan.segmentCount = segmentCount;
    plan.grades = allocate(GRADES * <u32>offsetof<Grade>());
    plan.segments = allocate(SEGMENTS * <u32>offsetof<Segment>());
    plan.offsets = create<Offsets>();
    for (let i = 0; i < segmentCount; i++) plan.segment(i).allocate();
    return plan;
  }

  @inline grade(index: u32): Grade {
    return changetype<Grade>(this.grades + index * <u32>offsetof<Grade>());
  }

  @inline segment(index: u32): Segment {
    return changetype<Segment>(this.segments + index * <u32>offsetof<Segment>());
  }

  /** `step` is for the mean grade. `unseen` macroblocks have no grade yet, and are taken to be like those of any picture. */
  draw(step: f32, unseen: f32): void {
    const typical = TYPICAL_OCTAVES * GRADES_PER_OCTAVE;
    const spread = <i32>(typical * 2) - 1;
    for (let i = 1; i <= spread; i++) this.grade(i).macroblocks += unseen / <f32>spread;
    const mean = this.meanGrade(-1, typical);
    this.offsets.set(step);
    this.cluster(mean);
    for (let i = 0; i < this.segmentCount; i++) {
      const segment = this.segment(i);
      segment.set(step * factorFor(((segment.grade - mean) * LUMA_MASKING * STEP_FOLLOWS) / 2), this.offsets);
    }
    const worth = BITS_PER_SQUARED_STEP / (step * step);
    for (let i = 0; i < GRADES; i++) {
      this.grade(i).lumaWorth = worth * factorFor((mean - <f32>i) * LUMA_MASKING);
      this.grade(i).chromaWorth = worth * factorFor((mean - <f32>i) * CHROMA_MASKING);
    }
  }

  /** Over one segment's macroblocks, or with -1 over all. Blank ones cost nothing, so they have no say. */
  private meanGrade(segment: i32, ifNone: f32): f32 {
    let count: f32 = 0;
    let sum: f32 = 0;
    for (let i = BLANK + 1; i < GRADES; i++) {
      const grade = this.grade(i);
      if (segment >= 0 && grade.segment != segment) continue;
      count += grade.macroblocks;
      sum += grade.macroblocks * <f32>i;
    }
    return count ? sum / count : ifNone;
  }

  /** Lloyd's algorithm, from segments an octave apart. */
  private cluster(mean: f32): void {
    const last = this.segmentCount - 1;
    for (let i = 0; i <= last; i++) this.segment(i).grade = mean + (<f32>i - <f32>last / 2) * GRADES_PER_OCTAVE;
    for (let round = 0; round < CLUSTERING_ROUNDS; round++) {
      for (let i = 0, nearest = 0; i < GRADES; i++) {
        while (nearest < last && <f32>i * 2 > this.segment(nearest).grade + this.segment(nearest + 1).grade) nearest++;
        this.grade(i).segment = nearest;
      }
      for (let i = 0; i <= last; i++) this.segment(i).grade = this.meanGrade(i, this.segment(i).grade);
    }
  }
}
