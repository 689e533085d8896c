// One plane's blocks, for the strip in hand.
import { allocate, create } from "../../../memory";
import { transformColumns, transformRows } from "./forward-dct";
import { BLOCK_BYTES, chooseKept, Quantizer } from "./quantizer";
import { prune } from "./trellis";

@unmanaged
export class Component {
  quantizer: Quantizer;
  /** The component after this one in the frame. */
  next: Component | null;
  width: u32;
  columns: u32;
  /** Rows of blocks in this strip: 1 or 2. */
  rows: u32;
  blocks: usize;
  /** The last DC level that the baseline scan coded, and the last that the progressive one did. */
  baselineDc: i32;
  progressiveDc: i32;
  /** Room for the 8x8 samples of a block that hangs over an edge. */
  padded: usize;

  @inline
  get end(): usize {
    return this.blocks + this.rows * this.columns * BLOCK_BYTES;
  }
}

export function createJpegComponent(quantizer: usize, width: u32, next: usize): usize {
  const component = create<Component>();
  component.quantizer = changetype<Quantizer>(quantizer);
  component.next = changetype<Component | null>(next);
  component.width = width;
  component.columns = (width + 7) / 8;
  component.blocks = allocate(2 * component.columns * BLOCK_BYTES);
  component.padded = allocate(64);
  return changetype<usize>(component);
}

/** Repeats the last column and row of a block's samples, which costs few bits and rings least. */
function pad(from: usize, stride: u32, width: u32, height: u32, to: usize): void {
  const lanes = i8x16.min_u(
    i8x16(0, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0, 0, 0, 0, 0, 0),
    i8x16.splat((min(width, 8) - 1) as i8),
  );
  for (let y: u32 = 0; y < 8; y++) {
    v128.store64_lane(to + y * 8, i8x16.swizzle(v128.load64_zero(from + min(y, height - 1) * stride), lanes), 0);
  }
}

/** Transforms up to 16 rows of samples, and chooses the coefficients to keep. */
export function transformJpegBand(pointer: usize, samples: usize, stride: u32, height: u32): void {
  const component = changetype<Component>(pointer);
  const width = component.width;
  component.rows = (height + 7) / 8;
  let block = component.blocks;
  for (let y: u32 = 0; y < height; y += 8) {
    const first = block;
    for (let x: u32 = 0; x < width; x += 8, block += BLOCK_BYTES) {
      let from = samples + y * stride + x;
      let fromStride = stride;
      if (x + 8 > width || y + 8 > height) {
        pad(from, stride, width - x, height - y, component.padded);
        from = component.padded;
        fromStride = 8;
      }
      transformColumns(from, fromStride, block);
    }
    // Three short loops overlap their blocks better than one long one.
    for (let next = first; next < block; next += BLOCK_BYTES) transformRows(next);
    chooseKept(component.quantizer, first, block);
    if (component.quantizer.trellis) prune(component.quantizer, first, block);
  }
}
