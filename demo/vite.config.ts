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

/** Builds the service worker, with the list of what it is to keep. */
const offline: Plugin = {
  name: "offline",
  apply: "build",
  enforce: "post",
  buildStart() {
    this.emitFile({ type: "chunk", id: `${import.meta.dirname}/service-worker.ts`, fileName: "service-worker.js" });
  },
  generateBundle(_, { "service-worker.js": worker, "index.html": page, ...assets }) {
    if (worker.type !== "chunk" || page.type !== "asset") throw new Error("The page or its service worker is missing.");
    const files = Object.keys(assets);
    const version = createHash("sha256").update(page.source).update(files.join()).digest("hex");
    worker.code = `const BUILD = ${JSON.stringify({ version, files })};\n${worker.code}`;
  },
};

export default defineConfig({
  base: "./",
  plugins: [policy, offline],
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 2000 },
});
