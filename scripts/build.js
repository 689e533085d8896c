// Builds the package: the kernels, the worker's script, the entries for each runtime, and the types.
// `--profile` keeps function names, for profilers.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build, parseAst } from "vite";

const profile = process.argv.includes("--profile");
const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));

function run(command) {
  const { status } = spawnSync(`npx ${command}`, { shell: true, stdio: "inherit" });
  if (status !== 0) process.exit(1);
}

/** Compiling takes seconds, so it is skipped while nothing that it reads has changed. */
function compileKernels() {
  const command = `asc --transform ./scripts/inline-comments.js --target ${profile ? "profile" : "release"}`;
  const sources = fs.readdirSync("assembly", { recursive: true }).map((name) => path.join("assembly", name));
  const hash = createHash("sha256").update(command);
  for (const file of [...sources.filter(path.extname).sort(), "asconfig.json"]) hash.update(fs.readFileSync(file));
  const stamp = path.join("build", `kernels-${hash.digest("hex")}`, "done");
  if (fs.existsSync(stamp)) return;
  fs.rmSync("build", { recursive: true, force: true });
  run(command);
  fs.mkdirSync(stamp, { recursive: true });
}

/**
 * The plug-ins hold two forms that are meant for the user's bundler: one has it copy a library's file, and the other
 * has it leave an import alone. Ours would inline the file and drop the comments, so it is shown stand-ins.
 */
const STAND_INS = [
  ["import.meta.url", "OWN_URL"],
  ["import(/* @vite-ignore */ /* webpackIgnore: true */ ", "IMPORT_AS_IT_IS("],
];

const passOn = {
  name: "pass-on",
  enforce: "pre",
  transform(code, id) {
    if (id.includes("/src/plugins/"))
      return STAND_INS.reduce((text, [form, mask]) => text.replaceAll(form, mask), code);
  },
  generateBundle(_, files) {
    for (const file of Object.values(files)) {
      for (const [form, mask] of STAND_INS) file.code &&= file.code.replaceAll(mask, form);
    }
  },
};

const LINE_LENGTH = 600;

/** Node prints the line that an uncaught error comes from, and a minified module is one line that buries the message. */
const breakLines = {
  name: "break-lines",
  generateBundle(_, files) {
    for (const file of Object.values(files).filter(({ code }) => code)) {
      const parts = parseAst(file.code).body.flatMap((statement) => statement.declarations ?? statement);
      const starts = [0];
      for (const { start, end } of parts.slice(1)) if (end - starts.at(-1) > LINE_LENGTH) starts.push(start);
      file.code = starts.map((start, i) => file.code.slice(start, starts[i + 1])).join("\n");
    }
  },
};

/**
 * Each file costs a request in a page and a millisecond in Node, so the core is three: what flows share with it, what
 * a worker file shares with it, and the rest. A group takes its modules' imports, unless an earlier one has.
 */
const CHUNKS = [
  { name: "base", test: /\/src\/(errors\/|scheduler\/|runtime\/environment|image\/limits)/ },
  { name: "engine", test: /\/src\/worker\.ts$/ },
  { name: "pipeline", test: /\/src\/index\.ts$/ },
];

function bundle({ outDir, lib, external = [], alias = [] }) {
  const output = {
    // One wider character would have a whole script decoded the slow way, and kept at two bytes a character.
    minify: !profile && { codegen: { asciiOnly: true } },
    ...(lib.formats.includes("es") && { codeSplitting: { groups: CHUNKS } }),
  };
  return build({
    configFile: false,
    logLevel: "warn",
    resolve: { alias },
    plugins: [passOn, breakLines],
    build: {
      outDir,
      lib,
      target: "es2022",
      emptyOutDir: false,
      // All files lie in one folder, so that "./kernels.wasm" means the same from each.
      rolldownOptions: { external, makeAbsoluteExternalsRelative: false, output },
      minify: !profile,
    },
  });
}

/** Each export's source follows from where its types go: dist/types/flow/index.d.ts is src/flow/index.ts. */
function entries(condition) {
  const targets = Object.values(manifest.exports).filter((target) => target[condition]);
  const named = targets.map(({ types, default: file }) => [
    file.replace(/^\.\/dist\/|\.js$/g, ""),
    types.replace("dist/types", "src").replace(".d.ts", ".ts"),
  ]);
  return Object.fromEntries(named);
}

/** The core's libraries are bundled, so that a page with no bundler can import the package by its URL. */
const BUNDLED = ["comlink", "@scure/base"];
const libraries = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
const external = [
  /^node:/,
  ...libraries.filter((name) => !BUNDLED.includes(name)).map((name) => new RegExp(`^${name}(/|$)`)),
];

compileKernels();
fs.writeFileSync("build/kernels.hex", fs.readFileSync("build/kernels.wasm", "hex"));
fs.rmSync("dist", { recursive: true, force: true });
for (const [name, entry] of Object.entries({
  worker: "src/worker/main.ts",
  "library-thread": "src/plugins/thread.ts",
})) {
  await bundle({ outDir: "build", lib: { entry, formats: ["iife"], name: "pixmill", fileName: () => `${name}.js` } });
}
await bundle({
  outDir: "dist",
  lib: { entry: { ...entries("default"), cli: "src/cli/main.ts" }, formats: ["es"] },
  external,
});
await bundle({
  outDir: "dist/workerd",
  lib: { entry: entries("workerd"), formats: ["es"] },
  external: [...external, "./kernels.wasm"],
  alias: [{ find: /\/assets\.ts$/, replacement: "/assets.workerd.ts" }],
});
fs.copyFileSync("build/kernels.wasm", "dist/workerd/kernels.wasm");
fs.rmSync("build/types", { recursive: true, force: true });
run("tsc --noCheck");
fs.renameSync("build/types/src", "dist/types");
// The declaration of src/wasm/kernels.ts imports this path. The kernels are not public, so their types are left out.
fs.mkdirSync("dist/build");
fs.writeFileSync("dist/build/kernels.d.ts", "export declare const __AdaptedExports: unknown;\n");
