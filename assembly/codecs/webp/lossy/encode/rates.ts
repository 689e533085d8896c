// What decisions cost. Rates, and the distortions that are weighed against them, are in 32nds of a bit.
import { allocate } from "../../../../memory";

export const BIT = 32;

/** The bits that an outcome costs, as a float, for each of its odds out of 256. */
export function createBitCosts(): usize {
  const table = allocate(4 * 256);
  for (let odds = 1; odds < 256; odds++) store<f32>(table + 4 * odds, 8 - Mathf.log2(<f32>odds));
  return table;
}

/** The bits that some zeroes and ones take, given the probability of a zero. */
// @inline
export function bitsFor(bitCosts: usize, probability: u32, zeroes: f32, ones: f32): f32 {
  return zeroes * load<f32>(bitCosts + 4 * probability) + ones * load<f32>(bitCosts + 4 * (256 - probability));
}

/** The rate of a run of decisions. It is rounded up, so sums of rates can be trusted as limits. */
export function rateOf(bitCosts: usize, decisions: usize, end: usize): u32 {
  let bits: f32 = 0;
  for (; decisions < end; decisions += 2) bits += load<f32>(bitCosts + 4 * <u32>load<u8>(decisions));
  return <u32>ceil(bits * <f32>BIT);
}

/** The probability of a zero that suits these counts. */
export function probabilityFor(zeroes: f32, ones: f32): u32 {
  return <u32>min<f32>(max<f32>(nearest((zeroes * 256) / max<f32>(zeroes + ones, 1)), 1), 255);
}
