import { allocate, create } from "../memory";
import { CURVE_STEPS, WEIGHT_BITS } from "./constants";

/** The passes work on this many outputs at once, so the tables run on to a multiple of it. */
const OUTPUT_GROUP = 4;

/** For each output sample along one axis: the first input that it reads, and `taps` 16-bit weights. */
@unmanaged
export class Axis {
  length: i32;
  taps: i32;
  starts: usize;
  weights: usize;

  @inline
  start(output: i32): i32 {
    return load<i32>(this.starts + (output << 2));
  }

  /** The first output that starts at `input` or later, or `length` if none does. */
  firstFrom(input: i32): i32 {
    let output = 0;
    for (let left = this.length; left > 1; left -= left >> 1) {
      output = select(output + (left >> 1), output, this.start(output + (left >> 1)) < input);
    }
    return output + <i32>(this.start(output) < input);
  }

  @inline
  weightsOf(output: i32): usize {
    return this.weights + ((<usize>output * this.taps) << 1);
  }
}

/** Without a curve, an input counts by how much of it the output covers. */
// @inline
function weightAt(curve: usize, distance: f32, stretch: f32, reach: f32): f32 {
  if (!curve) return min<f32>(reach - distance, 1);
  const position = (distance / stretch) * <f32>CURVE_STEPS;
  const step = <i32>position;
  const before = load<f32>(curve + (step << 2));
  return before + (load<f32>(curve + (step << 2), 4) - before) * (position - <f32>step);
}

/** Rounds the running total, not each weight, so that a flat colour stays exactly what it was. */
// @inline
function storeNormalised(to: usize, exact: usize, count: i32, total: f32): void {
  const scale = <f32>(1 << WEIGHT_BITS) / total;
  let sum: f32 = 0;
  let given = 0;
  for (let tap = 0; tap < count; tap++) {
    sum += load<f32>(exact + (tap << 2));
    const due = <i32>nearest(sum * scale);
    store<i16>(to + (tap << 1), due - given);
    given = due;
  }
}

/**
 * Output `i` is centred on input `centre + i * scale`, and reads the inputs nearer than `reach`, where those outside
 * 0 up to `inputs` repeat the edge. With a reach of 0 it takes the nearest.
 */
export function createAxis(
  length: i32,
  taps: i32,
  inputs: i32,
  centre: f64,
  scale: f64,
  reach: f64,
  curve: usize,
): usize {
  const axis = create<Axis>();
  const padded = <usize>length + OUTPUT_GROUP;
  axis.length = length;
  axis.taps = taps;
  axis.starts = allocate(padded << 2);
  axis.weights = allocate((padded * taps) << 1);
  const exact = allocate((taps + 1) << 2);
  const stretch = <f32>max(scale, 1);

  for (let output = 0; output < length; output++) {
    const middle = centre + output * scale;
    const first = <i32>floor(reach ? middle - reach + 1 : middle + 0.5);
    const last = reach ? min(<i32>ceil(middle + reach - 1), first + taps - 1) : first;
    const start = min(max(first, 0), inputs - 1);
    let total: f32 = 0;
    let count = 0;
    for (let input = first; input <= last; input++) {
      const weight = reach ? weightAt(curve, <f32>abs(input - middle), stretch, <f32>reach) : <f32>1;
      const tap = min(max(input, 0), inputs - 1) - start;
      store<f32>(exact + (tap << 2), tap < count ? load<f32>(exact + (tap << 2)) + weight : weight);
      count = tap + 1;
      total += weight;
    }
    store<i32>(axis.starts + (output << 2), start);
    storeNormalised(axis.weightsOf(output), exact, count, total);
  }
  return changetype<usize>(axis);
}
