// A thumbnail through each interface, and by each peer. Each loads its library when it is called, so that a first call
// can be timed, and gives a function from a file's bytes and a side to a JPEG. It runs in pages too.
const within = (side) => ({ width: side, height: side });

async function direct(poolOptions) {
  const { createPool, pipeline } = await import("../../dist/index.js");
  const pool = poolOptions && createPool(poolOptions);
  return async (file, side) => (await pipeline().resize(within(side)).run(file, { pool })).bytes;
}

export const THUMBNAILERS = {
  pixmill: () => direct(),
  inline: () => direct({ workers: 0 }),

  async handler() {
    const { createHandler } = await import("../../dist/edge.js");
    const handler = createHandler();
    return (file, side) => upload(handler, "http://localhost", file, side);
  },

  async flow() {
    const [{ pipeline }, { createEngine }] = await Promise.all([
      import("../../dist/index.js"),
      import("../../dist/flow.js"),
    ]);
    const engine = createEngine();
    const sides = new Set();
    return async (file, side) => {
      const name = `within_${side}`;
      if (!sides.has(side)) engine.register(name, pipeline().resize(within(side)));
      sides.add(side);
      const id = await engine.launch(["define", {}, [[name, {}, []]]], { image: await engine.blobs.put(file) });
      const { fields } = await engine.settled(id);
      return engine.blobs.get(fields[name]);
    };
  },

  async sharp() {
    const { default: sharp } = await import("sharp");
    sharp.concurrency(1);
    sharp.cache(false);
    return (file, side) => sharp(file).autoOrient().resize(side, side, { fit: "inside" }).toBuffer();
  },

  async "wasm-vips"() {
    const { default: Vips } = await import("wasm-vips");
    const vips = await Vips({ dynamicLibraries: [] });
    vips.concurrency(1);
    vips.Cache.max(0);
    return (file, side) => {
      const image = vips.Image.thumbnailBuffer(file, side);
      const bytes = image.jpegsaveBuffer({ Q: 80, keep: "none" });
      image.delete();
      return bytes;
    };
  },
};

/** Asks the edge handler for a thumbnail. `send` is the handler itself, or `fetch`. */
export async function upload(send, origin, file, side) {
  const response = await send(new Request(`${origin}/?w=${side}&h=${side}`, { method: "POST", body: file }));
  if (!response.ok) throw new Error(await response.text());
  return response.arrayBuffer();
}
