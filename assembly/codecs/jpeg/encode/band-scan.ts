// A progressive scan: one band of one component's AC levels, or one more bit of them (T.81, G.1.2.2 and G.1.2.3).
import { create } from "../../../memory";
import { Component } from "./component";
import { BLOCK_BYTES, KEPT, levelAt, Quantizer } from "./quantizer";
import { bareBits, NOTHING, put, putLevel, putWithBits, RUN_SHIFT, SIXTEEN_ZEROS, Tokens, VALUE_BITS } from "./tokens";

const LONGEST_END_RUN: u32 = 32767;

@unmanaged
class BandScan {
  tokens: Tokens;
  component: Component;
  first: u32;
  last: u32;
  /** Levels are coded without this many low bits. */
  shift: u32;
  /** Whether the bits above have been sent. */
  refines: bool;
  /** How many blocks in a row have ended early. */
  endRun: u32;
  /** The two tokens that say so. They come before the correction bits of those blocks, so are rewritten in place. */
  endRunTokens: usize;
}

export function createJpegBandScan(
  tokens: usize,
  component: usize,
  first: u32,
  last: u32,
  shift: u32,
  refines: bool,
): usize {
  const scan = create<BandScan>();
  scan.tokens = changetype<Tokens>(tokens);
  scan.component = changetype<Component>(component);
  scan.first = first;
  scan.last = last;
  scan.shift = shift;
  scan.refines = refines;
  return changetype<usize>(scan);
}

// @inline
function endEarly(scan: BandScan, at: usize): usize {
  if (scan.endRun === 0) {
    scan.endRunTokens = at;
    at = put(at + 2, NOTHING);
  }
  const run = scan.endRun + 1;
  const bits = 31 - clz(run);
  putWithBits(scan.endRunTokens, bits << RUN_SHIFT, run - (1 << bits), bits);
  scan.endRun = run === LONGEST_END_RUN ? 0 : run;
  return at;
}

// @inline
function putFirstBits(scan: BandScan, at: usize, block: usize, quantizer: Quantizer, kept: u64): usize {
  let next = scan.first;
  for (; kept !== 0; kept &= kept - 1) {
    const k = ctz(kept) as u32;
    const level = levelAt(block, quantizer, k);
    const magnitude = abs(level) >> scan.shift;
    if (magnitude === 0) continue;
    at = putLevel(at, 0, k - next, level < 0 ? -magnitude : magnitude);
    next = k + 1;
  }
  if (next !== scan.first) scan.endRun = 0;
  return next > scan.last ? at : endEarly(scan, at);
}

/** Writes the low `count` bits of `bits`. */
function putCorrections(at: usize, bits: u64, count: u32): usize {
  while (count > 0) {
    const taken = min(count, VALUE_BITS);
    count -= taken;
    at = put(at, bareBits(((bits >> count) as u32) & ((1 << taken) - 1), taken));
  }
  return at;
}

// @inline
function putNextBits(scan: BandScan, at: usize, block: usize, quantizer: Quantizer, kept: u64): usize {
  let known: u64 = 0;
  let fresh: u64 = 0;
  for (; kept !== 0; kept &= kept - 1) {
    const magnitude = abs(levelAt(block, quantizer, ctz(kept) as u32)) >> scan.shift;
    known |= magnitude > 1 ? kept & -kept : 0;
    fresh |= magnitude === 1 ? kept & -kept : 0;
  }
  if (fresh !== 0) scan.endRun = 0;
  const endsEarly = fresh >> scan.last === 0;

  // A known level does not count in a run. Its correction bit waits for the next symbol, and follows that.
  let next = scan.first;
  let run: u32 = 0;
  let corrections: u64 = 0;
  let waiting: u32 = 0;
  for (let rest = known | fresh; rest !== 0; rest &= rest - 1) {
    const k = ctz(rest) as u32;
    const level = levelAt(block, quantizer, k);
    run += k - next;
    next = k + 1;
    for (; run > 15 && fresh >> k !== 0; run -= 16) {
      at = putCorrections(put(at, SIXTEEN_ZEROS), corrections, waiting);
      waiting = 0;
    }
    if ((known >> k) & 1) {
      corrections = (corrections << 1) | ((abs(level) >> scan.shift) & 1);
      waiting++;
    } else {
      at = putCorrections(putLevel(at, 0, run, level < 0 ? -1 : 1), corrections, waiting);
      waiting = run = 0;
    }
  }
  return endsEarly ? putCorrections(endEarly(scan, at), corrections, waiting) : at;
}

/** Adds the strip that the component holds. */
export function extendJpegBandScan(pointer: usize): void {
  const scan = changetype<BandScan>(pointer);
  const tokens = scan.tokens;
  const quantizer = scan.component.quantizer;
  const band = (u64.MAX_VALUE << scan.first) & (u64.MAX_VALUE >> (63 - scan.last));
  let at = tokens.last.end;
  for (let block = scan.component.blocks, end = scan.component.end; block < end; block += BLOCK_BYTES) {
    const kept = load<u64>(block, KEPT) & band;
    at = tokens.roomForBlock(at);
    at = scan.refines ? putNextBits(scan, at, block, quantizer, kept) : putFirstBits(scan, at, block, quantizer, kept);
  }
  tokens.last.end = at;
}
