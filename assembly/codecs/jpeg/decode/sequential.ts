// Scans that start from the DC coefficient (T.81, F.2.2 and G.1.2.1).
import { OVERFLOW, slotAt } from "./component";
import { DC_FIRST, DC_REFINEMENT } from "./constants";
import { INVALID, lengthOf, lookUp, runOf, valueIn } from "./huffman";
import { peek } from "./reader";
import { Scan, Unit } from "./scan";

/** Returns the position after the block's AC coefficients. */
// @inline
function readAc(unit: Unit, block: usize, origin: usize, position: i32, ahead: u64): i32 {
  const table = unit.acTable;
  const slots = unit.component.slots;
  let place = 1;
  do {
    // The look-up uses the bits that the last symbol left, so it need not wait for this load.
    const bits = peek(origin, position);
    const entry = lookUp(table, ahead);
    ahead = bits << (<u64>entry);
    position += lengthOf(entry);
    place += runOf(entry);
    store<i16>(block + slotAt(slots, place), valueIn(entry, bits));
  } while (++place < 64);
  return position;
}

/** Decodes MCUs up to column `end`, but starts none past position `limit`. Returns false at an invalid symbol. */
export function decodeMcus(scan: Scan, end: i32, limit: i32): bool {
  const origin = scan.reader.origin;
  let position = scan.reader.position;
  for (; scan.column < end && position <= limit; scan.column++) {
    for (let index = 0; index < scan.unitCount; index++) {
      const unit = scan.unit(index);
      const block = unit.blockAt(scan.column, scan.row);
      const bits = peek(origin, position);
      if (scan.kind == DC_REFINEMENT) {
        store<i16>(block, load<i16>(block) | ((<i32>(bits >>> 63)) << scan.shift));
        position++;
        continue;
      }
      const entry = lookUp(unit.dcTable, bits);
      if (entry == INVALID) return stopAt(scan, position);
      position += lengthOf(entry);
      unit.component.prediction += valueIn(entry, bits);
      store<i16>(block, unit.component.prediction << scan.shift);
      if (scan.kind == DC_FIRST) continue;
      position = readAc(unit, block, origin, position, bits << (<u64>entry));
      if (load<i16>(block + OVERFLOW) != 0) return stopAt(scan, position);
    }
  }
  scan.reader.position = position;
  return true;
}

// @inline
function stopAt(scan: Scan, position: i32): bool {
  scan.reader.position = position;
  return false;
}
