// Runs the built command as a process, in a scratch folder.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buffer, text } from "node:stream/consumers";
import sharp from "sharp";
import { onTestFinished } from "vitest";
import { fromRgba, photo } from "../support/pictures.ts";

export const root = path.resolve(import.meta.dirname, "../..");
export const cli = path.join(root, "dist/cli.js");

/** Pictures are told apart by their widths. */
export const picture = (width, format = "jpeg", height = 40) =>
  fromRgba(photo(width, height))
    .toFormat(format, format === "jpeg" ? { quality: 95 } : {})
    .toBuffer();

/** A folder with these files. A number is a picture of that width, in the format of its extension. */
export async function folderWith(files = {}) {
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "pixmill-cli-")));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true, force: true }));
  const at = (name) => path.join(cwd, name);

  async function put(name, content) {
    const format = name.match(/\.(png|webp|gif)$/i)?.[1].toLowerCase();
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), typeof content === "number" ? await picture(content, format) : content);
  }

  /** `fault` is one of those in faults.js. */
  function start(args, { fault, ...options } = {}) {
    const preload = fault ? ["--import", new URL("faults.js", import.meta.url).href] : [];
    const words = typeof args === "string" ? args.split(" ") : args;
    return spawn(process.execPath, [...preload, cli, ...words], {
      cwd,
      env: { ...process.env, FAULT: fault },
      ...options,
    });
  }

  async function run(args, { input, ...options } = {}) {
    const child = start(args, options);
    child.stdin?.on("error", () => {}).end(input);
    const [bytes, stderr, [code, signal]] = await Promise.all([
      buffer(child.stdout ?? []),
      text(child.stderr),
      once(child, "close"),
    ]);
    return { bytes, stdout: bytes.toString(), stderr, code, signal };
  }

  /** The lines of `--json`. */
  const reports = async (args) =>
    (await run(`${args} --json`)).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  /** The files under a folder, but for the command's own state. */
  const list = (name) =>
    fs
      .readdirSync(at(name), { recursive: true })
      .filter((file) => !file.split(path.sep).includes(".pixmill") && fs.statSync(at(`${name}/${file}`)).isFile())
      .sort();

  /** Each file's width, after decoding all of it. */
  async function widths(name) {
    const widthOf = async (file) =>
      (
        await sharp(read(`${name}/${file}`))
          .raw()
          .toBuffer({ resolveWithObject: true })
      ).info.width;
    return Object.fromEntries(await Promise.all(list(name).map(async (file) => [file, await widthOf(file)])));
  }

  const read = (name) => fs.readFileSync(at(name));
  for (const [name, content] of Object.entries(files)) await put(name, content);
  return { cwd, at, put, read, list, widths, start, run, reports };
}

export const statuses = (reports) => Object.fromEntries(reports.map(({ input, status }) => [input, status]));
