// What the kernels know of the scan that is being decoded.
import { allocate, create } from "../../../memory";
import { Component } from "./component";
import { MAX_BLOCKS_IN_MCU } from "./constants";
import { Lanes } from "./lanes";
import { Reader } from "./reader";
import { createZeroList } from "./refinement";

/** One of the blocks in each MCU. */
@unmanaged
export class Unit {
  component: Component;
  dcTable: usize;
  acTable: usize;
  /** Its address in the first MCU, and the bytes from there to the next MCU across, and down. */
  first: usize;
  step: usize;
  rowStep: usize;

  @inline blockAt(column: i32, row: i32): usize {
    return this.first + this.step * column + this.rowStep * row;
  }
}

@unmanaged
export class Scan {
  reader: Reader;
  /** For a scan that is long enough to repay them. */
  lanes: Lanes | null;
  units: usize;
  unitCount: i32;
  kind: i32;
  /** The band of coefficients, and how many low bits of each are left for later scans. */
  firstPlace: i32;
  lastPlace: i32;
  shift: i32;
  /** MCUs in a row, and the next to decode. */
  columns: i32;
  column: i32;
  row: i32;
  /** MCUs between restart markers, how many are left before the next, and the number that it should have. */
  interval: i32;
  untilRestart: i32;
  restartNumber: i32;
  /** Blocks that an end-of-band symbol has yet to cover. */
  emptyBlocks: i32;
  zeroList: usize;
  /** Set from damage until the next restart marker. Meanwhile blocks are left as they are. */
  lost: bool;

  @inline unit(index: i32): Unit {
    return changetype<Unit>(this.units + index * offsetof<Unit>());
  }
}

export function createJpegScan(reader: Reader, progressive: bool): Scan {
  const scan = create<Scan>();
  scan.reader = reader;
  scan.units = allocate(MAX_BLOCKS_IN_MCU * offsetof<Unit>());
  if (progressive) scan.zeroList = createZeroList();
  return scan;
}

export function startJpegScan(
  scan: Scan,
  kind: i32,
  firstPlace: i32,
  lastPlace: i32,
  shift: i32,
  columns: i32,
  interval: i32,
): void {
  scan.reader.reset();
  scan.kind = kind;
  scan.firstPlace = firstPlace;
  scan.lastPlace = lastPlace;
  scan.shift = shift;
  scan.columns = columns;
  scan.interval = scan.untilRestart = interval > 0 ? interval : i32.MAX_VALUE;
  scan.unitCount = scan.column = scan.row = scan.restartNumber = scan.emptyBlocks = 0;
  scan.lost = false;
}

/** Adds a block to the MCU. `first` is where its storage starts. */
export function addJpegUnit(
  scan: Scan,
  component: Component,
  dcTable: usize,
  acTable: usize,
  first: usize,
  step: usize,
  rowStep: usize,
): void {
  const unit = scan.unit(scan.unitCount++);
  unit.component = component;
  unit.dcTable = dcTable;
  unit.acTable = acTable;
  unit.first = first + component.headerBytes;
  unit.step = step;
  unit.rowStep = rowStep;
  component.prediction = 0;
}
