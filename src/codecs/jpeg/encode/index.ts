import { concat } from "../../../image/bytes.ts";
import type { Picture } from "../../../image/picture.ts";
import type { Encoder, Encoding } from "../../codec.ts";
import { metadataSegments } from "../metadata.ts";
import { END, frameHeader, quantizationSegment, START, tableOf } from "./headers.ts";
import { type Quantization, quantizations } from "./quantization.ts";
import { Scans } from "./scans.ts";
import { scriptFor } from "./scripts.ts";

/** From this effort on, a coefficient is kept only if it is worth the bits that it takes beside its neighbours. */
const TRELLIS_EFFORT = 5;

/** A kernel's state for each plane. */
function createComponents({ workspace, planes }: Picture, tables: Quantization[], withTrellis: boolean): number[] {
  const { kernels, arena } = workspace;
  const zigzagMasks = kernels.createJpegZigzagMasks();
  const quantizers = tables.map(({ steps, margins }, slot) => {
    const marginsPointer = arena.copyOf(margins);
    const trellis = withTrellis ? kernels.createJpegTrellis(marginsPointer) : 0;
    return kernels.createJpegQuantizer(arena.copyOf(steps), marginsPointer, slot > 0, zigzagMasks, trellis);
  });
  // Each points to the next, so the last is made first.
  const components: number[] = [];
  for (let plane = planes.length - 1; plane >= 0; plane--) {
    components.unshift(
      kernels.createJpegComponent(quantizers[tableOf(plane)], planes[plane].width, components[0] ?? 0),
    );
  }
  return components;
}

function encode(picture: Picture, encoding: Encoding) {
  const { workspace, shape, planes } = picture;
  const metadata = metadataSegments(encoding);
  const tables = quantizations(encoding.quality, shape);
  const components = createComponents(picture, tables, encoding.effort >= TRELLIS_EFFORT);
  const scans = new Scans(picture, components, scriptFor([...planes.keys()], encoding));

  picture.listen((strip) => {
    strip.forEach(({ pointer, stride, rows }, plane) => {
      workspace.kernels.transformJpegBand(components[plane], pointer, stride, rows);
    });
    return scans.extend(shape.width * strip[0].rows);
  });

  return async () => {
    const chosen = await scans.choose();
    const frame = frameHeader(shape, planes.length, chosen.length > 1);
    const parts = [...START, metadata, ...quantizationSegment(tables), ...frame];
    for (const scan of chosen) await scans.write(scan, parts);
    parts.push(END);
    return concat(parts);
  };
}

export const encoder: Encoder = {
  alpha: false,
  animation: false,
  // The format allows 65,535, but libjpeg, and so every browser, reads no more than this.
  maxSide: 65500,
  layout({ layout }, { subsampling }) {
    if (layout === "gray") return "gray";
    return subsampling === "4:4:4" ? "ycc" : "ycc420";
  },
  encode,
};
