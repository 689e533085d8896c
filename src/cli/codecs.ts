// The plug-in codecs. The command has them all, and loads each only when a file or the pipeline asks for it.
import { identify } from "../codecs/foreign.ts";
import type { Plugin, PluginDecoder } from "../codecs/plugin.ts";
import { PixmillError } from "../errors/pixmill-error.ts";

interface Adapter {
  readonly format: string;
  readonly title: string;
  readonly library: string;
  load(): Promise<Plugin>;
}

const ADAPTERS: Adapter[] = [
  {
    format: "avif",
    title: "AVIF",
    library: "@jsquash/avif",
    load: async () => (await import("../plugins/avif.ts")).avif,
  },
  { format: "heic", title: "HEIC", library: "libheif-js", load: async () => (await import("../plugins/heic.ts")).heic },
  {
    format: "jxl",
    title: "JPEG XL",
    library: "@jsquash/jxl",
    load: async () => (await import("../plugins/jxl.ts")).jxl,
  },
];

function loadInstalled({ title, library, load }: Adapter): Promise<Plugin> {
  try {
    import.meta.resolve(library);
  } catch (cause) {
    const way = `Install it beside pixmill: npm install ${library} (with --global if pixmill is global).`;
    throw new PixmillError("unsupported", `${title} needs a library. ${way}`, { cause });
  }
  return load();
}

/** Headers are read without the library. */
function lazyReader(adapter: Adapter): Plugin {
  const { format, load } = adapter;
  const decoderOf = async (plugin: Promise<Plugin>) => (await plugin).decoder as PluginDecoder;
  return {
    format,
    type: `image/${format}`,
    decoder: {
      matches: (bytes) => identify(bytes).format === format,
      readHeader: async (bytes, limits) => (await decoderOf(load())).readHeader(bytes, limits),
      decode: async (bytes, context) => (await decoderOf(loadInstalled(adapter))).decode(bytes, context),
    },
  };
}

/** A format in `written` is loaded now, so that a missing library is told of once, before any work. */
export const codecsFor = (written: readonly string[] = []): Promise<Plugin[]> =>
  Promise.all(ADAPTERS.map((each) => (written.includes(each.format) ? loadInstalled(each) : lazyReader(each))));
