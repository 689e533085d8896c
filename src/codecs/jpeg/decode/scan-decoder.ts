// Drives the kernels through a scan, and feeds them the file a chunk at a time.
import {
  AC_FIRST,
  DC_FIRST,
  MAX_TABLE_BYTES,
  MCU_HEADER_BYTES,
  NEEDS_INPUT,
  ROW_DONE,
  SEQUENTIAL,
} from "../../../../assembly/codecs/jpeg/decode/constants.ts";
import { reportDamage, type Workspace } from "../../../image/workspace.ts";
import { blocksInMcu, type Frame } from "../frame.ts";
import type { JpegHeader } from "../header.ts";
import { isOnlyScan, type Scan } from "../scans.ts";
import { damaged, findSegment } from "../segments.ts";
import { huffmanTable } from "../tables.ts";
import type { Blocks } from "./coefficients.ts";

const WINDOW_BYTES = 96 * 1024;
/** Setting up lanes takes about as long as they save on this much data. */
const MIN_BYTES_FOR_LANES = 100_000;
/** The first guess at an MCU's length is from the file's, which may have a video after the picture. */
const MAX_GUESSED_MCU_BITS = 1000;

/** A scan of one component has one block in an MCU, and no more blocks than cover the picture (T.81, A.2). */
function gridOf(frame: Frame, { members }: Scan) {
  if (members.length > 1) return { columns: frame.columns, rows: frame.rows, rowsPerMcu: 1 };
  const { across, down } = frame.components[members[0].index];
  const columns = Math.ceil((frame.width * across) / frame.mcu.width);
  return { columns, rows: Math.ceil((frame.height * down) / frame.mcu.height), rowsPerMcu: down };
}

function lanesFor({ kernels }: Workspace, { bytes, frame, firstScan }: JpegHeader, blocks: readonly Blocks[]) {
  const length = bytes.length - firstScan.offset;
  if (!isOnlyScan(frame, firstScan) || length < MIN_BYTES_FOR_LANES) return undefined;
  const [{ pointer, step }] = blocks;
  const mcuBits = Math.min(Math.ceil((length * 8) / (frame.columns * frame.rows)), MAX_GUESSED_MCU_BITS);
  return kernels.createJpegLanes(blocksInMcu(blocks), blocks.length, pointer - MCU_HEADER_BYTES, step, mcuBits);
}

export class ScanDecoder {
  readonly #workspace: Workspace;
  readonly #header: JpegHeader;
  readonly #blocks: readonly Blocks[];
  readonly #capacity: number;
  readonly #input: number;
  readonly #reader;
  readonly #scan;
  readonly #lanes;
  readonly #tables: number[];
  readonly #quantized = new Set<Blocks>();
  /** How much of the file the kernels have taken. */
  #offset = 0;
  #reported = false;

  constructor(workspace: Workspace, header: JpegHeader, blocks: readonly Blocks[]) {
    const { kernels, arena } = workspace;
    this.#workspace = workspace;
    this.#header = header;
    this.#blocks = blocks;
    this.#capacity = Math.min(WINDOW_BYTES, header.bytes.length);
    this.#input = arena.allocate(Math.max(this.#capacity, MAX_TABLE_BYTES));
    this.#reader = kernels.createJpegReader(this.#input, this.#capacity);
    this.#scan = kernels.createJpegScan(this.#reader, header.frame.progressive);
    const tables = blocks.length * (header.frame.progressive ? 1 : 2);
    this.#tables = Array.from({ length: tables }, () => kernels.createJpegTable());
    this.#lanes = lanesFor(workspace, header, blocks);
  }

  /** Makes ready for a scan, and gives its size in its own MCUs. */
  start(scan: Scan) {
    const { kernels } = this.#workspace;
    const { kind, members, tables } = scan;
    const grid = gridOf(this.#header.frame, scan);
    kernels.startJpegScan(this.#scan, kind, scan.first, scan.last, scan.shift, grid.columns, tables.restartInterval);
    this.#offset = scan.offset;
    const built: number[] = [];
    const table = (number: number, ac: boolean) => {
      if (!built.includes(number)) {
        kernels.buildJpegTable(this.#tables[built.length], this.#stage(huffmanTable(tables, number)), kind, ac);
        built.push(number);
      }
      return this.#tables[built.indexOf(number)];
    };
    for (const { index, dc, ac } of members) {
      const blocks = this.#blocks[index];
      const { handle, pointer, blockBytes, step, lineStep, rowStep } = blocks;
      const dcTable = kind === SEQUENTIAL || kind === DC_FIRST ? table(dc, false) : 0;
      const acTable = kind === SEQUENTIAL || kind >= AC_FIRST ? table(ac, true) : 0;
      this.#quantize(blocks, scan);
      if (members.length === 1) {
        kernels.addJpegUnit(this.#scan, handle, dcTable, acTable, pointer, step / blocks.across, rowStep / blocks.down);
        continue;
      }
      for (let y = 0; y < blocks.down; y++) {
        for (let x = 0; x < blocks.across; x++) {
          const first = pointer + y * lineStep + x * blockBytes;
          kernels.addJpegUnit(this.#scan, handle, dcTable, acTable, first, step, rowStep);
        }
      }
    }
    if (this.#lanes) kernels.startJpegLanes(this.#lanes, this.#scan);
    return grid;
  }

  /** Decodes the scan's next row of MCUs. */
  row(): void {
    for (;;) {
      const status = this.#workspace.kernels.decodeJpegRow(this.#scan);
      if (status === ROW_DONE) return;
      if (status === NEEDS_INPUT) this.#feed();
      else if (!this.#reported) this.reportDamage(!this.markerFollows());
    }
  }

  /** Whether the scan's data is closed by a marker, and not by the end of the file. */
  markerFollows(): boolean {
    const { bytes } = this.#header;
    return findSegment(bytes, this.#offset) < bytes.length;
  }

  reportDamage(cutShort: boolean): void {
    this.#reported = true;
    if (cutShort) reportDamage(this.#workspace, "truncated", "This JPEG is cut short.");
    else reportDamage(this.#workspace, "corrupt", "This JPEG is damaged: part of its picture cannot be decoded.");
  }

  /** A component keeps the table that was in force at its first scan. */
  #quantize(blocks: Blocks, { tables }: Scan): void {
    if (this.#quantized.has(blocks)) return;
    const table = tables.quantizers[blocks.quantizerTable];
    if (!table) throw damaged("a quantisation table is missing");
    this.#workspace.kernels.setJpegQuantizers(blocks.handle, this.#stage(table), table.length > 64);
    this.#quantized.add(blocks);
  }

  #feed(): void {
    const { kernels } = this.#workspace;
    const { bytes } = this.#header;
    const end = this.#offset + this.#capacity - kernels.unreadJpegBytes(this.#reader);
    const chunk = bytes.subarray(this.#offset, end);
    this.#stage(chunk);
    this.#offset += kernels.feedJpegReader(this.#reader, chunk.length, end >= bytes.length);
  }

  #stage(bytes: Uint8Array): number {
    this.#workspace.arena.bytes(this.#input, bytes.length).set(bytes);
    return this.#input;
  }
}
