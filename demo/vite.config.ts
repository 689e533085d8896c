import { createHash } from "node:crypto";
import { defineConfig, type Plugin } from "vite";

/** The browser holds the page to its promise that nothing leaves it. */
const POLICY = [
  "default-src 'self'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "img-src 'self' blob: data:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");

const policy: Plugin = {
  name: "content-security-policy",
  apply: "build",
  transformIndexHtml: () => [{ tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY } }],
};

const CODEC_LIBRARY = /node_modules\/(libheif-js|@jsquash)\//;

/** Builds the service worker, with the list of what it is to keep. The codecs' libraries wait until they are needed. */
const offline: Plugin = {
  name: "offline",
  apply: "build",
  enforce: "post",
  buildStart() {
    this.emitFile({ type: "chunk", id: `${import.meta.dirname}/service-worker.ts`, fileName: "service-worker.js" });
  },
  generateBundle(_, { "service-worker.js": worker, "index.html": page, ...assets }) {
    if (worker.type !== "chunk" || page.type !== "asset") throw new Error("The page or its service worker is missing.");
    const all = Object.values(assets);
    const version = createHash("sha256").update(page.source).update(Object.keys(assets).join()).digest("hex");
    const isLibrary = (file: (typeof all)[number]) =>
      file.type === "asset" && CODEC_LIBRARY.test(file.originalFileNames[0]);
    const files = all.filter((file) => !isLibrary(file)).map(({ fileName }) => fileName);
    const libraries = all.filter(isLibrary).map(({ fileName }) => fileName);
    worker.code = `const BUILD = ${JSON.stringify({ version, files, libraries })};\n${worker.code}`;
  },
};

export default defineConfig({
  base: "./",
  plugins: [policy, offline],
  worker: { format: "es" },
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
    // Many servers do not know the type of a .mjs file, and a browser then refuses to import it.
    rolldownOptions: {
      output: {
        assetFileNames: ({ names }) => `assets/[name]-[hash]${names[0]?.endsWith(".mjs") ? ".js" : "[extname]"}`,
      },
    },
  },
});
