// The scans that start a band of AC coefficients (T.81, G.1.2.2). Each has one component, and a block is an MCU.
import { NONZERO, slotAt } from "./component";
import { END_OF_BLOCK, INVALID, lengthOf, lookUp, runOf, valueIn } from "./huffman";
import { peek } from "./reader";
import { Scan } from "./scan";

/** Like `decodeMcus`. */
export function decodeBands(scan: Scan, end: i32, limit: i32): bool {
  const unit = scan.unit(0);
  const table = unit.acTable;
  const slots = unit.component.slots;
  const origin = scan.reader.origin;
  const lastPlace = scan.lastPlace;
  const shift = scan.shift;
  let position = scan.reader.position;
  let column = scan.column + scan.emptyBlocks;
  let ahead = peek(origin, position);
  let valid = true;
  while (valid && column < end && position <= limit) {
    const block = unit.blockAt(column++, scan.row);
    let nonzero = load<u64>(block + NONZERO);
    let place = scan.firstPlace;
    do {
      const bits = peek(origin, position);
      const entry = lookUp(table, ahead);
      const value = valueIn(entry, bits) & 0xffff;
      ahead = bits << (<u64>entry);
      position += lengthOf(entry);
      place += runOf(entry);
      if (place >= 64) {
        if (runOf(entry) == END_OF_BLOCK) column += value - 1;
        valid = runOf(entry) == END_OF_BLOCK ? entry != INVALID : value == 0;
        break;
      }
      store<i16>(block + slotAt(slots, place), value << shift);
      nonzero |= (<u64>(value != 0)) << place;
    } while (++place <= lastPlace);
    store<u64>(block + NONZERO, nonzero);
  }
  scan.column = min(column, end);
  scan.emptyBlocks = column - scan.column;
  scan.reader.position = position;
  return valid;
}
