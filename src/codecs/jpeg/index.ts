import { hasText } from "../../image/bytes.ts";
import type { Codec } from "../codec.ts";
import { decode } from "./decode/index.ts";
import { encoder } from "./encode/index.ts";
import { readHeader } from "./header.ts";
import { repack } from "./repack.ts";

export const jpeg: Codec = {
  format: "jpeg",
  type: "image/jpeg",
  matches: (bytes) => hasText(bytes, 0, "\xff\xd8\xff"),
  open(bytes, limits) {
    const header = readHeader(bytes, limits);
    return {
      width: header.frame.width,
      height: header.frame.height,
      alpha: false,
      lossless: false,
      ...header.metadata,
      decode: (workspace, need) => decode(header, workspace, need),
      repack: (metadata) => repack(header, metadata),
    };
  },
  encoder,
};
