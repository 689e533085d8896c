import { concat } from "../../../image/bytes.ts";
import type { Picture } from "../../../image/picture.ts";
import { roundUp } from "../../../wasm/arena.ts";
import type { Encoder, Encoding } from "../../codec.ts";
import { END_OF_IMAGE, frameHeader, JFIF, quantizationSegment, type Selection, START_OF_IMAGE } from "./headers.ts";
import { quantizationSteps } from "./quantization.ts";
import { ScanCoder } from "./scan.ts";

const LARGEST_CHUNK_BYTES = 32768;

function selections(components: number[], progressive: boolean): Selection[] {
  const whole = { components, first: 0, last: 63, shift: 0, refines: false };
  if (!progressive) return [whole];
  const bands = components.flatMap((component) => [
    { components: [component], first: 1, last: 5, shift: 1, refines: false },
    { components: [component], first: 6, last: 63, shift: 1, refines: false },
    { components: [component], first: 1, last: 63, shift: 0, refines: true },
  ]);
  return [{ ...whole, last: 0 }, ...bands];
}

function encode(picture: Picture, encoding: Encoding) {
  const { workspace, shape, planes } = picture;
  const { kernels, arena } = workspace;
  const samplings = planes.map((_, plane) => (plane === 0 && shape.layout === "ycc420" ? 2 : 1));
  const tables = planes.slice(0, 2).map((_, plane) => quantizationSteps(encoding.quality, plane > 0));
  const zigzagMasks = kernels.createJpegZigzagMasks();
  const quantizers = tables.map((steps) => kernels.createJpegQuantizer(arena.copyOf(steps), zigzagMasks));
  const components = planes.map(() => 0);
  for (let plane = planes.length - 1; plane >= 0; plane--) {
    const next = components[plane + 1] ?? 0;
    components[plane] = kernels.createJpegComponent(
      quantizers[Math.min(plane, 1)],
      planes[plane].width,
      samplings[plane],
      next,
    );
  }
  const chunkBytes = Math.min(roundUp((shape.width * shape.height) / 4, 2048), LARGEST_CHUNK_BYTES);
  const coder = new ScanCoder(workspace, components, chunkBytes);
  const scans = selections([...planes.keys()], encoding.progressive).map((selection) => coder.start(selection));

  picture.listen((strip) => {
    strip.forEach(({ pointer, stride, rows }, plane) => {
      kernels.transformJpegBand(components[plane], pointer, stride, rows);
    });
    for (const scan of scans) scan.extend();
  });

  return async () => {
    const parts = [
      START_OF_IMAGE,
      JFIF,
      ...quantizationSegment(tables),
      frameHeader(shape, samplings, encoding.progressive),
    ];
    for (const scan of scans) await coder.write(scan, parts);
    parts.push(END_OF_IMAGE);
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
