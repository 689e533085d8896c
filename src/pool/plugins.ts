// The side of the plug-ins on the thread that they were given on: checks them, calls them, and checks what they give.
import { refuseForeign } from "../codecs/foreign.ts";
import type { Plugin, PluginContext, PluginDecoder, PluginEncoder } from "../codecs/plugin.ts";
import type { Opened, PluginLink } from "../codecs/plugin-link.ts";
import { type ErrorCode, messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { integer, listOf, optional, rule } from "../errors/rules.ts";
import type { Limits } from "../image/limits.ts";
import { checkPixels } from "../image/pixels.ts";
import { server } from "../runtime/environment.ts";
import type { Scope } from "../scheduler/scope.ts";

export const checkPlugins = listOf(
  rule<Plugin>('a codec, such as heic from "pixmill/codecs/heic"', (value) => {
    const { format, type, decoder, encoder } = Object(value);
    return typeof format === "string" && typeof type === "string" && !!(decoder?.decode ?? encoder?.encode);
  }),
);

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
      const plugin = plugins.find(({ decoder }) => decoder?.matches(bytes));
      if (!plugin) return next?.open(bytes) ?? openForBrowser(bytes, limits);
      const { format, type } = plugin;
      return call(format, "corrupt", async () => {
        const header = await (plugin.decoder as PluginDecoder).readHeader(bytes, limits);
        for (const side of ["width", "height"] as const) integer(1)(header[side], `The ${format} header's ${side}`);
        optional(integer(1, 8))(header.orientation, `The ${format} header's orientation`);
        return { format, type, header };
      });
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
      const encoder: PluginEncoder | undefined = find(format, "encoder")?.encoder;
      if (!encoder) return (next as PluginLink).encode(format, pixels, encoding);
      return call(format, "unsupported", async (context) => alone(await encoder.encode(pixels, encoding, context)));
    },
  };
}
