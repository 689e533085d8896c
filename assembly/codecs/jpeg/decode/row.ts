// Takes a scan through one row of MCUs: restart markers, running out of input, and damage.

import { decodeBands } from "./bands";
import { AC_FIRST, AC_REFINEMENT, DAMAGED, NEEDS_INPUT, ROW_DONE } from "./constants";
import { MCU_BITS, RESTART_BITS } from "./reader";
import { dropRecords, hasRecords, takeMcus } from "./records";
import { refineBands } from "./refinement";
import { Scan } from "./scan";
import { decodeMcus } from "./sequential";

/** Starts the next restart interval. Returns false if its marker is not the next one. */
function restart(scan: Scan): bool {
  const reader = scan.reader;
  const ahead = reader.hasRestart ? (reader.restartAt(reader.nextRestart) - scan.restartNumber) & 7 : 1;
  scan.restartNumber++;
  scan.untilRestart = scan.interval;
  scan.emptyBlocks = 0;
  for (let index = 0; index < scan.unitCount; index++) scan.unit(index).component.prediction = 0;
  // A marker from a little later means that intervals are missing, so it is left for its own turn.
  scan.lost = ahead == 1 || ahead == 2;
  if (!scan.lost) {
    reader.position = reader.stop + RESTART_BITS;
    reader.nextRestart++;
  }
  return ahead == 0;
}

// @inline
function decodeUpTo(scan: Scan, end: i32, limit: i32): bool {
  if (scan.kind == AC_FIRST) return decodeBands(scan, end, limit);
  if (scan.kind == AC_REFINEMENT) return refineBands(scan, end, limit);
  const lanes = scan.lanes;
  return lanes ? takeMcus(lanes, end, limit) : decodeMcus(scan, end, limit);
}

/** Whether there is too little data for the next MCU, or for the lanes to do their best. */
// @inline
function isHungry(scan: Scan, open: bool): bool {
  const reader = scan.reader;
  const lanes = scan.lanes;
  const unread = reader.end - reader.position;
  if (open && unread < MCU_BITS) return true;
  return lanes != null && !hasRecords(lanes) && !reader.ended && !reader.fresh && unread < lanes.appetite;
}

function askForInput(scan: Scan): i32 {
  const lanes = scan.lanes;
  if (lanes) dropRecords(lanes);
  return NEEDS_INPUT;
}

/** Decodes the rest of the current row, and says why it stopped. */
export function decodeJpegRow(scan: Scan): i32 {
  const reader = scan.reader;
  while (scan.column < scan.columns) {
    const open = !reader.hasRestart && !reader.ended;
    if (scan.untilRestart == 0) {
      if (open) {
        reader.position = reader.end;
        return askForInput(scan);
      }
      if (!restart(scan)) return DAMAGED;
      continue;
    }
    const start = scan.column;
    const end = start + min(scan.columns - start, scan.untilRestart);
    const limit = open ? reader.end - MCU_BITS : reader.stop;
    let valid = true;
    if (scan.lost) scan.column = end;
    else if (isHungry(scan, open)) return askForInput(scan);
    else valid = decodeUpTo(scan, end, limit) && reader.position <= reader.stop;
    reader.fresh = false;
    scan.untilRestart -= scan.column - start;
    if (!valid) {
      scan.lost = true;
      return DAMAGED;
    }
  }
  scan.column = 0;
  scan.row++;
  return ROW_DONE;
}
