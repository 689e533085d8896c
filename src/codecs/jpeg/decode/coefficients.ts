// Where a picture's coefficients are held between decoding and the transform.
import { MCU_HEADER_BYTES } from "../../../../assembly/codecs/jpeg/decode/constants.ts";
import type { Size } from "../../../image/shape.ts";
import type { Workspace } from "../../../image/workspace.ts";
import { roundUp } from "../../../wasm/arena.ts";
import type { Kernels } from "../../../wasm/kernels.ts";
import type { Component, Frame } from "../frame.ts";
import { inverseCosines } from "./scale.ts";

/** One component's blocks. Neighbours within an MCU follow one another; the other distances are given, in bytes. */
export interface Blocks extends Component {
  readonly handle: ReturnType<Kernels["createJpegBlockFormat"]>;
  /** What a block comes out as. */
  readonly size: Size;
  readonly blockBytes: number;
  readonly pointer: number;
  /** To the next MCU, to the next row of blocks, and to the next row of MCUs. */
  readonly step: number;
  readonly lineStep: number;
  readonly rowStep: number;
}

function describe({ kernels, arena }: Workspace, frame: Frame, sizes: Size[]) {
  return frame.components.map((component, index) => {
    const size = sizes[index];
    const { across, down } = inverseCosines(size);
    const cosines = [arena.copyOf(across), arena.copyOf(down)] as const;
    const handle = kernels.createJpegBlockFormat(
      size.width,
      size.height,
      component.across,
      frame.progressive,
      ...cosines,
    );
    return { ...component, handle, size, blockBytes: kernels.jpegBlockBytes(handle) };
  });
}

/** The transform reads all eight rows of a block, even of the last, which may have one. */
const OVERREACH = 128;

/** Room for one row of MCUs, in the order that they are coded. `clear` makes it ready for the next. */
export function allocateRow(workspace: Workspace, frame: Frame, sizes: Size[]) {
  const components = describe(workspace, frame, sizes);
  const bytes = components.map(({ across, down, blockBytes }) => across * down * blockBytes);
  const before = (index: number) => bytes.slice(0, index).reduce((sum, own) => sum + own, MCU_HEADER_BYTES);
  const step = roundUp(before(bytes.length), 8);
  const start = workspace.arena.allocate(step * frame.columns + OVERREACH);
  const blocks = components.map((component, index): Blocks => {
    const lineStep = component.across * component.blockBytes;
    return { ...component, pointer: start + before(index), step, lineStep, rowStep: 0 };
  });
  return { blocks, clear: () => workspace.arena.bytes(start, step * frame.columns).fill(0) };
}

/** Room for the top `rows` rows of MCUs, a component at a time. */
export function allocatePlanes(workspace: Workspace, frame: Frame, sizes: Size[], rows: number): Blocks[] {
  return describe(workspace, frame, sizes).map((component) => {
    const step = component.across * component.blockBytes;
    const lineStep = step * frame.columns;
    const rowStep = lineStep * component.down;
    return { ...component, pointer: workspace.arena.allocate(rowStep * rows + OVERREACH), step, lineStep, rowStep };
  });
}
