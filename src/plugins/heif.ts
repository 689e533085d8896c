// What the HEIC and AVIF decoders share: the container, and its way of stating colour.
import { identify } from "../codecs/foreign.ts";
import { type HeifHeader, readHeifHeader } from "../codecs/heif/header.ts";
import type { PluginDecoder } from "../codecs/plugin.ts";
import { PixmillError } from "../errors/pixmill-error.ts";
import type { Limits } from "../image/limits.ts";
import { profileOf } from "./cicp.ts";
import { runTask } from "./library.ts";
import { decodingMemory, heapAllowance } from "./memory.ts";
import type { Library } from "./tasks/load.ts";
import { isHdr } from "./tasks/tone-map.ts";

/** The planes, the library's RGBA and our copies of it. */
const MEMORY_PER_PIXEL = { shallow: 16, deep: 30 };
/** The ways from YCbCr to RGB that both libraries have, by their code points. libavif gives noise for any other. */
const MATRICES = [0, 1, 2, 4, 5, 6, 7, 8, 9, 12];

function readHeader(bytes: Uint8Array, limits: Limits): HeifHeader & { memory: number } {
  const header = readHeifHeader(bytes, limits);
  const { cicp, icc, coded, depth } = header;
  if (cicp && !MATRICES.includes(cicp.matrix)) {
    throw new PixmillError("unsupported", `This file uses the colour matrix ${cicp.matrix}. Export it as plain YCbCr.`);
  }
  return {
    ...header,
    // A profile beside HDR's code points describes the signal before it is tone mapped.
    icc: cicp && (isHdr(cicp.transfer) || !icc) ? profileOf(cicp) : icc,
    memory: decodingMemory(bytes, coded, MEMORY_PER_PIXEL[depth > 8 ? "deep" : "shallow"]),
  };
}

export function heifDecoder(format: string, task: "decodeHeic" | "decodeAvif", library: () => Library): PluginDecoder {
  return {
    matches: (bytes) => identify(bytes).format === format,
    readHeader,
    decode(bytes, context) {
      const settings = readHeader(bytes, context.limits);
      const memory = heapAllowance(settings.memory, context.limits);
      return runTask({ task, library: library(), memory, bytes, settings }, context);
    },
  };
}
