import fs from "node:fs";
import type { ImageInput } from "../index.ts";
import type { Input } from "./inputs.ts";

/** Less than this is read sooner than another thread can be asked to. */
const SMALL_FILE = 2 ** 18;

/** Is read only when the pool has room for it, and in one piece, which `fs.openAsBlob` does not do. */
class DiskFile extends Blob {
  readonly #path: string;
  readonly #size: number;

  constructor(file: string, size: number) {
    super();
    this.#path = file;
    this.#size = size;
  }

  override get size(): number {
    return this.#size;
  }

  override async arrayBuffer(): Promise<ArrayBuffer> {
    const bytes = this.#size < SMALL_FILE ? fs.readFileSync(this.#path) : await fs.promises.readFile(this.#path);
    const { buffer, byteOffset, length } = bytes;
    return length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length);
  }
}

export function open({ path: file, stats, error }: Input): ImageInput {
  if (error) throw error;
  if (stats) return new DiskFile(file, Number(stats.size));
  return file === "-" ? process.stdin : fs.createReadStream(file);
}
