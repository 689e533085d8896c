// What a macroblock knows of those above it and to its left. The encoder and the decoder walk a frame alike.
import { allocate, create } from "../../../memory";
import { lastLine } from "./tile";

/** What lies outside the frame (section 12.2). */
const ABOVE_FRAME: u8 = 127;
const LEFT_OF_FRAME: u8 = 129;

/** The 25th block of a macroblock that is predicted whole, which holds the DCs of the 16 luma blocks. */
export const DC_BLOCK = 24;
/** For each block, which of a border's `coded` flags lies above it, and which to its left. */
// biome-ignore format: luma, Cb, Cr, DC
const FLAG_ABOVE = memory.data<u8>([0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3,  4, 5, 4, 5,  6, 7, 6, 7,  8]);
// biome-ignore format: luma, Cb, Cr, DC
const FLAG_LEFT = memory.data<u8>([0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3,  4, 4, 5, 5,  6, 6, 7, 7,  8]);

/** The bottom or the right side of a macroblock. Its samples are those before the loop filter. */
@unmanaged
export class Border {
  luma: v128;
  chroma: v128;
  /** A byte for each block along it, 1 if that has tokens: four of luma, two of Cb, two of Cr, and the DC block. */
  coded: u64;
  dcCoded: u32;
  /** A byte for the mode of each subblock along it. */
  modes: u32;

  /** All that is not samples. */
  @inline get contexts(): v128 {
    return v128.load(changetype<usize>(this), offsetof<Border>("coded"));
  }

  @inline modeAt(index: u32): u32 {
    return load<u8>(changetype<usize>(this) + index, offsetof<Border>("modes"));
  }

  @inline setMode(index: u32, mode: u32): void {
    store<u8>(changetype<usize>(this) + index, mode, offsetof<Border>("modes"));
  }

  reset(sample: u8): void {
    this.luma = this.chroma = i8x16.splat(sample);
    this.coded = this.dcCoded = this.modes = 0;
  }
}

const BORDER = <u32>offsetof<Border>();

@unmanaged
export class Neighbors {
  /** The sample above and to the left, in every lane that it applies to. */
  lumaCorner: v128;
  chromaCorner: v128;
  above: Border;
  left: Border;
  /** A border for each column. */
  borders: usize;
  columns: u32;
  x: u32;
  y: u32;
  /** The samples around subblocks: see predict.ts. */
  edges: usize;

  static create(columns: u32): Neighbors {
    const neighbors = create<Neighbors>();
    neighbors.columns = columns;
    neighbors.left = create<Border>();
    neighbors.borders = allocate(columns * BORDER);
    neighbors.edges = allocate(256);
    neighbors.restart();
    return neighbors;
  }

  restart(): void {
    for (let x: u32 = 0; x < this.columns; x++) changetype<Border>(this.borders + x * BORDER).reset(ABOVE_FRAME);
    this.y = 0;
    this.startRow();
  }

  @inline setContexts(above: v128, left: v128): void {
    v128.store(changetype<usize>(this.above), above, offsetof<Border>("coded"));
    v128.store(changetype<usize>(this.left), left, offsetof<Border>("coded"));
  }

  /** The four luma samples after those above. At the frame's right side, the last one is repeated. */
  @inline aboveRight(): u32 {
    const above = changetype<usize>(this.above);
    return this.x + 1 < this.columns ? load<u32>(above, BORDER) : <u32>load<u8>(above, 15) * 0x01010101;
  }

  @inline flagAbove(block: u32): usize {
    return changetype<usize>(this.above) + offsetof<Border>("coded") + <usize>load<u8>(FLAG_ABOVE + block);
  }

  @inline flagLeft(block: u32): usize {
    return changetype<usize>(this.left) + offsetof<Border>("coded") + <usize>load<u8>(FLAG_LEFT + block);
  }

  /** The context of a block's first token. */
  @inline context(block: u32): u32 {
    return <u32>load<u8>(this.flagAbove(block)) + <u32>load<u8>(this.flagLeft(block));
  }

  @inline setCoded(block: u32, coded: bool): void {
    store<u8>(this.flagAbove(block), coded);
    store<u8>(this.flagLeft(block), coded);
  }

  /** For a macroblock with no tokens. One that is split has no DC block, and leaves that flag alone. */
  @inline setSkipped(split: bool): void {
    this.above.coded = this.left.coded = 0;
    if (!split) this.above.dcCoded = this.left.dcCoded = 0;
  }

  @inline setWholeMode(mode: u32): void {
    this.above.modes = this.left.modes = mode * 0x01010101;
  }

  @inline setSubblockMode(block: u32, mode: u32): void {
    this.above.setMode(block & 3, mode);
    this.left.setMode(block >> 2, mode);
  }

  /** Takes the borders of a finished tile and moves on. Returns whether the row goes on. */
  advance(tile: usize): bool {
    const above = this.above;
    const chroma = above.chroma;
    this.lumaCorner = i8x16.splat(i8x16.extract_lane_u(above.luma, 15));
    this.chromaCorner = i8x16.shuffle(chroma, chroma, 7, 7, 7, 7, 7, 7, 7, 7, 15, 15, 15, 15, 15, 15, 15, 15);
    above.luma = lastLine(tile, false, false);
    above.chroma = lastLine(tile, true, false);
    this.left.luma = lastLine(tile, false, true);
    this.left.chroma = lastLine(tile, true, true);
    return this.moveOn();
  }

  moveOn(): bool {
    this.above = changetype<Border>(changetype<usize>(this.above) + BORDER);
    if (++this.x < this.columns) return true;
    this.y++;
    this.startRow();
    return false;
  }

  private startRow(): void {
    this.x = 0;
    this.above = changetype<Border>(this.borders);
    this.left.reset(LEFT_OF_FRAME);
    this.lumaCorner = this.chromaCorner = i8x16.splat(this.y ? LEFT_OF_FRAME : ABOVE_FRAME);
  }
}
