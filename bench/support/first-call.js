// A whole program that makes one thumbnail, and prints its peak memory: node first-call.js library file
import fs from "node:fs";

const PROGRAMS = {
  async pixmill(file) {
    const { pipeline } = await import("../../dist/index.js");
    await pipeline().resize({ width: 1024 }).run(file);
  },
  async sharp(file) {
    const { default: sharp } = await import("sharp");
    await sharp(file).autoOrient().resize(1024).toBuffer();
  },
  async "wasm-vips"(file) {
    const { default: Vips } = await import("wasm-vips");
    const vips = await Vips({ dynamicLibraries: [] });
    vips.Image.thumbnailBuffer(file, 1024, { height: 1e6 }).jpegsaveBuffer({ Q: 80 });
    vips.shutdown();
  },
};

const [library, path] = process.argv.slice(2);
await PROGRAMS[library](fs.readFileSync(path));
console.log(process.resourceUsage().maxRSS * 1024);
