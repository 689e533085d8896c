// All that is asked of the libraries. A request is plain data, so it can be performed on any thread.
import type { HeifHeader } from "../../codecs/heif/header.ts";
import type { Pixels, Size } from "../../image/shape.ts";
import { finishHeif } from "./finish.ts";
import { decodeWithLibheif, type Libheif } from "./libheif.ts";
import { type Library, withLibrary } from "./load.ts";
import { isHdr } from "./tone-map.ts";

/** A codec of jSquash's, as Emscripten exports it. Each call gives null when it fails. */
interface Squash {
  decode(file: Uint8Array, depth?: number): (Size & { data: Uint8ClampedArray | Uint16Array }) | null;
  encode(pixels: Uint8Array, width: number, height: number, options: object): Uint8Array | null;
}

interface Settings {
  decodeHeic: HeifHeader;
  decodeAvif: HeifHeader;
  decodeJxl: undefined;
  encode: Size & { options: object };
}

export type TaskName = keyof Settings;
export type Results = { [Name in TaskName]: Name extends "encode" ? Uint8Array : Pixels };

export interface Request<Name extends TaskName> {
  readonly task: Name;
  readonly library: Library;
  /** The most that the library's heap may grow to. */
  readonly memory: number;
  /** A file to decode, or pixels to encode. */
  readonly bytes: Uint8Array;
  readonly settings: Settings[Name];
}

function fail(message: string): never {
  throw new Error(message);
}

const DAMAGED = "It is damaged or cut short, or uses a feature that the library lacks.";

const TASKS: { [Name in TaskName]: (module: never, bytes: Uint8Array, settings: Settings[Name]) => Results[Name] } = {
  decodeHeic: (libheif: Libheif, bytes, header) =>
    finishHeif(decodeWithLibheif(libheif, bytes, isHdr(header.cicp?.transfer)), header),

  decodeAvif(avif: Squash, bytes, header) {
    const depth = isHdr(header.cicp?.transfer) ? 12 : 8;
    const { data, width, height } = avif.decode(bytes, depth) ?? fail(DAMAGED);
    return finishHeif({ data, width, height, depth, stride: width * 4 }, header);
  },

  decodeJxl(jxl: Squash, bytes) {
    const { data, width, height } = jxl.decode(bytes) ?? fail(DAMAGED);
    return { data: data as Uint8ClampedArray, width, height };
  },

  encode: (codec: Squash, pixels, { width, height, options }) =>
    codec.encode(pixels, width, height, options) ?? fail("The library could not encode it."),
};

export function perform<Name extends TaskName>(request: Request<Name>): Promise<Results[Name]> {
  const { task, library, memory, bytes, settings } = request;
  return withLibrary(library, memory, (module) => TASKS[task](module, bytes, settings));
}
