import { PixmillError } from "../../errors/pixmill-error.ts";
import { boolean, integer, listOf, oneOf, options, rule } from "../../errors/rules.ts";
import type { ExifGroup } from "../../image/exif/index.ts";
import { type Color, checkColor } from "../background.ts";
import type { Operation } from "../operation.ts";

export interface CompressOptions {
  /** By default JPEG, PNG and WebP stay what they are. Other names are those of plug-in codecs. */
  format?: "jpeg" | "png" | "webp" | "rgba" | (string & {});
  /** 1 to 100. The default is 80. */
  quality?: number;
  /** The result is no larger than this, or the run fails with `too-large`. */
  maxBytes?: number;
  /** How far `maxBytes` may lower the quality. The default is 50. */
  minQuality?: number;
  /** Whether `maxBytes` may then make the picture smaller. The default is true. */
  shrink?: boolean;
  /** False takes the first frame of an animation. */
  animated?: boolean;
  lossless?: boolean;
  /** Quantises a PNG to 256 colours, or to this many. */
  palette?: boolean | number;
  /** By default a JPEG is progressive only from effort 7, and where that is smaller. */
  progressive?: boolean;
  /** Of a JPEG's chroma. The default is 4:2:0. */
  subsampling?: "4:2:0" | "4:4:4";
  /** 0 to 10: time traded for bytes. The default is 4. */
  effort?: number;
  /** What transparency is flattened on, in a format without it. The default is white. */
  background?: Color;
  /** The metadata to keep. By default, none. */
  keep?: (ExifGroup | "profile")[];
}

export const checkFormat = rule<string>(
  'a format in lower case, such as "jpeg", "png", "webp" or "rgba"',
  (value) => typeof value === "string" && /^[a-z][a-z\d]*$/.test(value),
);

const checkOptions = options<CompressOptions>({
  format: (value, name) => (value === "jpg" ? "jpeg" : checkFormat(value, name)),
  quality: integer(1, 100),
  maxBytes: integer(1),
  minQuality: integer(1, 100),
  shrink: boolean,
  animated: boolean,
  lossless: boolean,
  palette: (value, name) => (typeof value === "boolean" ? value : integer(2, 256)(value, name)),
  progressive: boolean,
  subsampling: oneOf(["4:2:0", "4:4:4"]),
  effort: integer(0, 10),
  background: checkColor,
  keep: listOf(oneOf(["copyright", "date", "camera", "gps", "profile"])),
});

export const compress: Operation<CompressOptions> = {
  check(value, name) {
    const checked = checkOptions(value, name);
    if (checked.lossless && checked.format === "jpeg") {
      throw new PixmillError("invalid-option", `${name}.lossless cannot be met by JPEG. Use the format png or webp.`);
    }
    return checked;
  },
};
