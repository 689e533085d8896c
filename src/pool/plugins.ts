// The side of the plug-ins on the thread that they were given on: checks them, calls them, and checks what they give.
import { refuseForeign } from "../codecs/foreign.ts";
import { CODECS } from "../codecs/formats.ts";
import type { Plugin, PluginContext, PluginHeader } from "../codecs/plugin.ts";
import type { Opened, PluginLink } from "../codecs/plugin-link.ts";
import { rgba } from "../codecs/rgba.ts";
import { type ErrorCode, messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { boolean, callback, integer, listOf, number, optional, rule, text } from "../errors/rules.ts";
import type { Limits } from "../image/limits.ts";
import { checkPixels } from "../image/pixels.ts";
import { checkFormat } from "../ops/compress/options.ts";
import { server } from "../runtime/environment.ts";
import type { Scope } from "../scheduler/scope.ts";

const checkShape = rule<Plugin>('a codec, such as heic from "pixmill/codecs/heic"', (value) => {
  const { decoder, encoder } = Object(value);
  return !!(decoder ?? encoder);
});

export const checkPlugins = listOf((value, name) => {
  const plugin = checkShape(value, name);
  const { format, type, decoder, encoder } = plugin;
  checkFormat(format, `${name}.format`);
  text(type, `${name}.type`);
  for (const method of ["matches", "readHeader", "decode"] as const) {
    if (decoder) callback(decoder[method], `${name}.decoder.${method}`);
  }
  if (encoder) callback(encoder.encode, `${name}.encoder.encode`);
  const builtIn = [...CODECS, rgba].find((codec) => codec.format === format);
  if (builtIn && (decoder || builtIn.encoder)) {
    const message = `${name} is for ${format}, which is built in, so it would never be called. Give it another format name.`;
    throw new PixmillError("invalid-option", message);
  }
  return plugin;
});

const checkBytes = rule<Uint8Array>("a Uint8Array", ArrayBuffer.isView);

/** Only the known fields, since the header goes to another thread. */
function checkHeader(header: PluginHeader, name: string): PluginHeader {
  const { width, height, alpha, orientation, animated, frames, memory, exif, icc } = Object(header);
  return {
    width: integer(1)(width, `${name}.width`),
    height: integer(1)(height, `${name}.height`),
    alpha: boolean(alpha, `${name}.alpha`),
    orientation: optional(integer(1, 8))(orientation, `${name}.orientation`),
    animated: optional(boolean)(animated, `${name}.animated`),
    frames: optional(integer(1))(frames, `${name}.frames`),
    memory: optional(number(0))(memory, `${name}.memory`),
    exif: optional(checkBytes)(exif, `${name}.exif`),
    icc: optional(checkBytes)(icc, `${name}.icc`),
  };
}

export interface Occasion extends Omit<PluginContext, "signal"> {
  readonly scope: Scope;
}

/** Bytes that can be transferred without taking anything else along, such as a library's heap. */
function alone(view: ArrayBufferView): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(view.buffer as ArrayBuffer, view.byteOffset, view.byteLength);
  return bytes.length === view.buffer.byteLength ? bytes : bytes.slice();
}

/** The last resort, which only pages load. */
async function openForBrowser(bytes: Uint8Array, limits: Limits): Promise<Opened> {
  if (server || typeof OffscreenCanvas !== "function") refuseForeign(bytes);
  return (await import("../codecs/browser/open.ts")).openForBrowser(bytes, limits);
}

/** What these plug-ins cannot do goes to `next`. */
export function linkPlugins(plugins: readonly Plugin[], occasion: Occasion, next?: PluginLink): PluginLink {
  const { scope, limits, inline, warn } = occasion;
  const find = (format: string, part: keyof Plugin) => plugins.find((each) => each.format === format && each[part]);

  async function call<T>(format: string, code: ErrorCode, work: (context: PluginContext) => Promise<T>): Promise<T> {
    try {
      return await scope.race(work({ limits, inline, warn, signal: scope.signal }));
    } catch (cause) {
      if (scope.aborted || cause instanceof PixmillError) throw cause;
      throw new PixmillError(code, `The ${format} codec failed on this picture: ${messageOf(cause)}`, { cause });
    }
  }

  const writers = plugins.flatMap(({ format, type, encoder }) => {
    const { alpha, profile, maxSide, memoryPerPixel } = encoder ?? {};
    return encoder ? { format, type, alpha, profile, maxSide, memoryPerPixel } : [];
  });

  return {
    writers: [...writers, ...(next?.writers ?? [])],

    async open(bytes) {
      for (const { format, type, decoder } of plugins) {
        const opened = await call(format, "corrupt", async () => {
          if (!decoder?.matches(bytes)) return;
          return { format, type, header: checkHeader(await decoder.readHeader(bytes, limits), `The ${format} header`) };
        });
        if (opened) return opened;
      }
      return next?.open(bytes) ?? openForBrowser(bytes, limits);
    },

    decode(format, bytes, header) {
      const decoder = find(format, "decoder")?.decoder;
      if (!decoder) return (next as PluginLink).decode(format, bytes, header);
      return call(format, "corrupt", async (context) => {
        const { data, width, height } = checkPixels(await decoder.decode(bytes, context), `The ${format} pixels`);
        if (width === header.width && height === header.height) return { data: alone(data), width, height };
        throw new Error(`It is ${width}x${height}, but its header says ${header.width}x${header.height}.`);
      });
    },

    encode(format, pixels, encoding) {
      const encoder = find(format, "encoder")?.encoder;
      if (!encoder) return (next as PluginLink).encode(format, pixels, encoding);
      return call(format, "unsupported", async (context) =>
        alone(checkBytes(await encoder.encode(pixels, encoding, context), `The ${format} file`)),
      );
    },
  };
}
