// Starts servers in real runtimes, on the loopback address. Benchmarks use it too, so it is plain JavaScript.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";

const root = path.resolve(import.meta.dirname, "../..");

/** The program in npm's package for this platform, which is there even if install scripts did not run. */
function packaged(scope, within) {
  const packages = path.join(root, "node_modules", scope);
  const platforms = fs.existsSync(packages) ? fs.readdirSync(packages) : [];
  return platforms.map((platform) => path.join(packages, platform, within)).find(fs.existsSync);
}

export const packagedDeno = packaged("@deno", "deno");
export const packagedBun = packaged("@oven", "bin/bun");

/** Runs a program until it prints the address that it listens on. */
export function startProgram(program, args, { cwd, variables } = {}) {
  const deno = { DENO_SERVE_ADDRESS: "tcp:127.0.0.1:0", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  const child = spawn(program, args, { cwd, env: { ...process.env, ...deno, ...variables } });
  let output = "";
  return new Promise((resolve, reject) => {
    const hear = (text) => {
      output += text;
      const [origin] = output.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
      if (origin) resolve({ origin, pid: child.pid, output: () => output, close: () => child.kill() });
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("error", reject).on("exit", () => reject(new Error(`${program} ended early:\n${output}`)));
  });
}

/** Bundles as Wrangler does: with esbuild, under the workerd condition, and with each .wasm file a module of its own. */
export async function startWorkerd(entry, settings = {}) {
  const outdir = path.dirname(entry);
  const { outputFiles } = await build({
    entryPoints: [entry],
    outdir,
    entryNames: "bundle",
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
  });
  const modules = outputFiles.map(({ path: file, text, contents }) => [
    path.basename(file),
    file.endsWith(".wasm") ? { type: "wasm", contents } : { type: "esm", contents: text },
  ]);
  const manifest = { mainModule: "bundle.js", modulesRoot: outdir, modules: Object.fromEntries(modules) };
  const worker = {
    config: { name: "pixmill", compatibilityDate: "2026-12-01", manifest, ...settings },
    // With no worker of Miniflare's in between, the runtime sees a client leave. The memory limit is Cloudflare's.
    dev: { unsafeDirectSockets: [{ host: "127.0.0.1" }], unsafeMemoryMb: 128 },
  };
  // Without `cf`, Miniflare would fetch a sample of that object from Cloudflare.
  const miniflare = new Miniflare({ workers: [worker], cf: false });
  const { origin } = await miniflare.unsafeGetDirectURL();
  return { origin, miniflare, close: () => miniflare.dispose() };
}
