// Decodes the literals and matches of a deflate block.
import { entryCodeBits, entrySymbol, followLink, LINK, rootEntry } from "../entropy/decoding-table";
import { DISTANCE_ROOT_BITS, LITERAL_SHIFT, LITERALS, MAIN_ROOT_BITS, MAIN_TABLE, STOP } from "./block-codes";
import { INFLATE_DAMAGED, INFLATE_READY } from "./inflate-status";
import { Inflater } from "./inflater";

/** The most that one turn of the symbol loop reads ahead. */
export const TURN_ROOM: u32 = 32;
/** The most that one turn writes: some literals and the longest match, in fours of vectors. */
export const OVERSHOOT: usize = 384;

/** A length's or a distance's base, and the extra bits after its code. */
// @inline
function entryValue(entry: u32, bits: u64): u32 {
  return entrySymbol(entry) + ((<u32>bits & ~(-1 << entry)) >> entryCodeBits(entry));
}

/** Writes one literal or two, and returns the place after them. */
// @inline
function putLiterals(output: usize, entry: u32): usize {
  store<u16>(output, entrySymbol(entry));
  return output + ((entry & LITERALS) >> LITERAL_SHIFT);
}

// @inline
function copyMatch(to: usize, end: usize, distance: u32, inflater: Inflater): void {
  const first = v128.load(to - distance);
  if (distance >= 16) {
    v128.store(to, first);
    for (to += 16; to < end; to += 64) {
      const from = to - distance;
      v128.store(to, v128.load(from));
      v128.store(to, v128.load(from, 16), 16);
      v128.store(to, v128.load(from, 32), 32);
      v128.store(to, v128.load(from, 48), 48);
    }
  } else {
    const lanes = inflater.patterns + (distance << 4);
    const pattern = i8x16.swizzle(first, v128.load(lanes));
    v128.store(to, pattern);
    // The last lane tells how far the vector runs into a repeat that it may not finish.
    const last = <u32>load<u8>(lanes, 15);
    const step = select<u32>(16, 15 - last, last + 1 == distance);
    for (to += step; to < end; to += step * 4) {
      v128.store(to, pattern);
      v128.store(to + step, pattern);
      v128.store(to + step * 2, pattern);
      v128.store(to + step * 3, pattern);
    }
  }
}

/**
 * The hot loop. A refill leaves all 64 bits valid and at least 56 counted, which is enough for three entries of
 * literals or one match, and for looking up the next entry before the next refill. Only the low six bits of `count`
 * mean anything, so whole entries are subtracted from it.
 */
export function decodeSymbols(inflater: Inflater, goal: usize): i32 {
  const input = inflater.input;
  const tables = inflater.codes.tables;
  const inputGoal = input.bytes + inflater.inputBytes - TURN_ROOM / 2;
  let output = inflater.output;
  let status = INFLATE_READY;
  let at = input.bytes + (input.position >> 3);
  let bits = load<u64>(at) >> (input.position & 7);
  let count = 56 - (input.position & 7);
  at += 7;
  let entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);

  do {
    bits |= load<u64>(at) << count;
    at += (~count & 63) >> 3;
    count |= 56;

    if (entry & LITERALS) {
      bits >>= entry;
      count -= entry;
      output = putLiterals(output, entry);
      entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
      if (entry & LITERALS) {
        bits >>= entry;
        count -= entry;
        output = putLiterals(output, entry);
        entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
        if (entry & LITERALS) {
          bits >>= entry;
          count -= entry;
          output = putLiterals(output, entry);
          entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
          continue;
        }
      }
      bits |= load<u64>(at) << count;
      at += (~count & 63) >> 3;
      count |= 56;
    }

    if (entry & (LINK | STOP)) {
      if (entry & LINK) entry = followLink(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits, entry);
      if (entry & LITERALS) {
        bits >>= entry;
        count -= entry;
        output = putLiterals(output, entry);
        entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
        continue;
      }
      if (entry & STOP) {
        count -= entry;
        if (entrySymbol(entry)) status = INFLATE_DAMAGED;
        inflater.endBlock();
        break;
      }
    }

    const length = entryValue(entry, bits);
    bits >>= entry;
    count -= entry;
    entry = rootEntry(tables, DISTANCE_ROOT_BITS, bits);
    if (entry & LINK) entry = followLink(tables, DISTANCE_ROOT_BITS, bits, entry);
    const distance = entryValue(entry, bits);
    bits >>= entry;
    count -= entry;
    if (entry & STOP || output - inflater.window < distance) {
      status = INFLATE_DAMAGED;
      break;
    }
    entry = rootEntry(tables + MAIN_TABLE, MAIN_ROOT_BITS, bits);
    copyMatch(output, output + length, distance, inflater);
    output += length;
  } while (output < goal && at < inputGoal);

  input.position = <u32>((at - input.bytes) << 3) - (count & 63);
  inflater.output = output;
  return status;
}
