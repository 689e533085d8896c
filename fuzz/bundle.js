import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "vite";

const root = path.resolve(import.meta.dirname, "..");

async function checkedAliases(folder) {
  const { instrument } = await import("./checked/instrument.js");
  const { wasm, sites } = instrument(fs.readFileSync(path.join(root, "build/kernels.wasm")));
  fs.writeFileSync(path.join(folder, "kernels.hex"), Buffer.from(wasm).toString("hex"));
  const alias = [
    { find: /^.*\/build\/kernels\.hex/, replacement: path.join(folder, "kernels.hex") },
    { find: /^\.\/arena\.ts$/, replacement: path.join(root, "fuzz/checked/arena.ts") },
  ];
  return { alias, sites };
}

/**
 * Bundles a script with the sources that it imports, for Node, on the shipped kernels or the checked ones.
 * It lies among the dependencies, where it finds sharp and no later build disturbs it, until `remove` is called.
 */
export async function bundle(entry, { checked }) {
  const folder = fs.mkdtempSync(path.join(root, "node_modules/.fuzz-"));
  const { alias = [], sites = [] } = checked ? await checkedAliases(folder) : {};
  await build({
    root,
    configFile: false,
    logLevel: "warn",
    assetsInclude: ["**/*.wasm"],
    resolve: { alias },
    build: {
      ssr: path.join(root, entry),
      outDir: folder,
      emptyOutDir: false,
      target: "node26",
      rolldownOptions: { output: { entryFileNames: "main.mjs", chunkFileNames: "[name]-[hash].mjs" } },
    },
  });
  const remove = () => fs.rmSync(folder, { recursive: true, force: true });
  return { url: pathToFileURL(path.join(folder, "main.mjs")), sites, remove };
}
