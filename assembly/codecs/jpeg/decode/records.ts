// Takes MCUs from the lanes' records, and decodes the few that lie between them in the plain way.
import { OVERFLOW } from "./component";
import { LANE_COUNT, Lanes, runLanes } from "./lanes";
import { buildMachine } from "./machine";
import { Scan } from "./scan";
import { decodeMcus } from "./sequential";

/** On less than this, a lane would spend most of its time falling into step. */
const MIN_SPAN = 4096;

/** Puts lanes to work on a sequential scan of all components, which has just been started. */
export function startJpegLanes(lanes: Lanes, scan: Scan): void {
  lanes.scan = scan;
  scan.lanes = lanes;
  buildMachine(lanes.machine, scan, lanes.row, lanes.mcuBytes);
}

// @inline
export function hasRecords(lanes: Lanes): bool {
  return lanes.current < LANE_COUNT;
}

/** Feeding the reader changes what positions mean. */
// @inline
export function dropRecords(lanes: Lanes): void {
  lanes.current = LANE_COUNT;
}

/** Passes over the records that start before `position`, and says whether the next one starts there. */
function seek(lanes: Lanes, position: i32): bool {
  while (hasRecords(lanes)) {
    if (lanes.cursor == lanes.lane(lanes.current).record) {
      if (++lanes.current < LANE_COUNT) lanes.cursor = lanes.lane(lanes.current).records;
      continue;
    }
    const start = load<i32>(lanes.cursor - lanes.mcuBytes);
    if (start >= position) return start == position;
    lanes.cursor += lanes.mcuBytes;
  }
  return false;
}

/** Turns DC differences into coefficients, from the scan's column up to `end`. Returns false if a block was invalid. */
function predict(scan: Scan, end: i32): bool {
  let overflow = 0;
  for (let index = 0; index < scan.unitCount;) {
    const unit = scan.unit(index);
    const component = unit.component;
    const blockBytes = component.blockBytes;
    const step = unit.step;
    let groupBytes: usize = 0;
    for (; index < scan.unitCount && scan.unit(index).component == component; index++) groupBytes += blockBytes;
    let prediction = component.prediction;
    for (let group = unit.blockAt(scan.column, 0), last = unit.blockAt(end, 0); group < last; group += step) {
      let block = group;
      do {
        prediction += load<i16>(block);
        overflow |= load<u16>(block + OVERFLOW);
        store<i16>(block, prediction);
        block += blockBytes;
      } while (block < group + groupBytes);
    }
    component.prediction = prediction;
  }
  return overflow == 0;
}

/** Like `decodeMcus`, though it may do fewer. */
export function takeMcus(lanes: Lanes, end: i32, limit: i32): bool {
  const scan = lanes.scan;
  const reader = scan.reader;
  const mcuBytes = lanes.mcuBytes;
  const to = lanes.row + mcuBytes * scan.column;
  const span = min(lanes.appetite, reader.end - reader.position) / LANE_COUNT;
  if (!hasRecords(lanes) && span >= MIN_SPAN) runLanes(lanes, span);

  let bytes: usize = 0;
  if (seek(lanes, reader.position)) {
    bytes = min(lanes.lane(lanes.current).record - lanes.cursor, mcuBytes * (end - scan.column));
    while (bytes > 0 && load<i32>(lanes.cursor + bytes - mcuBytes) > reader.stop) bytes -= mcuBytes;
  }
  if (bytes == 0) return decodeMcus(scan, scan.column + 1, limit);

  memory.copy(to, lanes.cursor, bytes);
  lanes.cursor += bytes;
  reader.position = load<i32>(lanes.cursor - mcuBytes);
  const column = scan.column + <i32>(bytes / mcuBytes);
  const valid = predict(scan, column);
  scan.column = column;
  return valid;
}
