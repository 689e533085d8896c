import { ascii, concat } from "../../image/bytes.ts";
import { quantize } from "../../image/quantize.ts";
import type { Encoder } from "../codec.ts";
import { bigEndian, SIGNATURE, writeChunk } from "./chunks.ts";
import { ExactWriter } from "./exact-writer.ts";
import { writeProfile } from "./metadata.ts";

export const encoder: Encoder = {
  alpha: true,
  animation: false,
  maxSide: 2 ** 31 - 1,
  layout: ({ layout }, { icc, palette = 256 }) => (layout === "gray" && !icc && palette === 256 ? "gray" : "rgba"),
  encode(source, { effort, icc, exif, palette }) {
    const quantizes = palette !== undefined && source.shape.layout === "rgba";
    const picture = quantizes ? quantize(source, palette, effort) : source;
    const { width, height } = picture.shape;
    const writer = new ExactWriter(picture, effort, !icc && !quantizes);
    picture.listen(([band]) => writer.add(band));

    return async () => {
      const { format, data } = await writer.finish();
      const chunks = [
        writeChunk("IHDR", bigEndian(width), bigEndian(height), [format.depth, format.colorType, 0, 0, 0]),
        icc && writeProfile(await writer.rows.deflater.compress(icc)),
        exif && writeChunk("eXIf", exif),
        format.palette && writeChunk("PLTE", format.palette),
        format.transparency && writeChunk("tRNS", format.transparency),
      ];
      return concat([ascii(SIGNATURE), ...chunks.filter((chunk) => chunk !== undefined), ...data, writeChunk("IEND")]);
    };
  },
};
