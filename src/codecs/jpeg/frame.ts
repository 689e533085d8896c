// The frame header: the picture's size and components (T.81, B.2.2).
import { PixmillError } from "../../errors/pixmill-error.ts";
import type { Size } from "../../image/shape.ts";
import { damaged, MARKER, type Segment, uint16 } from "./segments.ts";

export interface Component {
  readonly id: number;
  /** Its blocks in an MCU. */
  readonly across: number;
  readonly down: number;
  readonly quantizerTable: number;
}

export interface Frame extends Size {
  readonly progressive: boolean;
  readonly components: readonly Component[];
  /** An MCU's size in pixels, and how many cover the picture. */
  readonly mcu: Size;
  readonly columns: number;
  readonly rows: number;
}

const DAC = 0xcc;

export const isFrame = (marker: number): boolean => marker >> 4 === 0xc && marker !== MARKER.DHT && marker !== DAC;

export const blocksInMcu = (components: readonly Component[]): number =>
  components.reduce((sum, { across, down }) => sum + across * down, 0);

function unsupported(feature: string): PixmillError {
  const message = `This JPEG ${feature}, which browsers do not show and pixmill does not read.`;
  return new PixmillError("unsupported", `${message} Save it again as an ordinary JPEG.`);
}

function checkProcess(marker: number, precision: number): void {
  if ((marker & 3) === 3) throw unsupported("uses lossless coding");
  if (marker & 8) throw unsupported("uses arithmetic coding");
  if (marker & 4) throw unsupported("uses hierarchical coding");
  if (precision !== 8) throw unsupported(`has ${precision}-bit samples`);
}

export function readFrame({ marker, body }: Segment): Frame {
  const count = body[5];
  if (!(body.length >= 6 + 3 * count)) throw damaged("its frame header is too short");
  checkProcess(marker, body[0]);
  const height = uint16(body, 1);
  const width = uint16(body, 3);
  if (width === 0) throw damaged("its width is 0");
  if (height === 0) throw unsupported("gives its height only after its pixels");
  if (count !== 1 && count !== 3 && count !== 4) throw unsupported(`has ${count} channels`);

  const components = Array.from({ length: count }, (_, index) => {
    const [id, sampling, quantizerTable] = body.subarray(6 + 3 * index);
    const [across, down] = [sampling >> 4, sampling & 15];
    if (Math.min(across, down) < 1 || Math.max(across, down) > 4) throw damaged("a sampling factor is out of range");
    // A lone component is never interleaved, so its factors mean nothing (A.2.2).
    return count === 1 ? { id, across: 1, down: 1, quantizerTable } : { id, across, down, quantizerTable };
  });
  const mcu = {
    width: 8 * Math.max(...components.map(({ across }) => across)),
    height: 8 * Math.max(...components.map(({ down }) => down)),
  };
  const [columns, rows] = [Math.ceil(width / mcu.width), Math.ceil(height / mcu.height)];
  return { width, height, progressive: marker === MARKER.SOF2, components, mcu, columns, rows };
}
