import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { unless } from "../flow/storage/directory/files.ts";
import { statOf, writeWhole } from "./paths.ts";

/** Enough that a page stays quick to read with a million images, and few enough that they waste little of the disk. */
const PAGES = 1024;

export const digest = (data: string | Uint8Array): string =>
  createHash("sha256").update(data).digest("base64url").slice(0, 22);

/**
 * A map on disk, of which nothing is held in memory. A key's digest picks a page, and each entry is a line of that
 * page. So one image costs as little in a large folder as in a small one. Writers must take turns.
 */
export class Ledger {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  get<Value>(key: string): Value | undefined {
    const { page, label, start, end } = this.#find(key);
    if (start < 0) return undefined;
    try {
      return JSON.parse(page.toString("utf8", start + label.length, end));
    } catch {
      // A crash or a full disk cut the line short.
      return undefined;
    }
  }

  set(key: string, value: object): void {
    const { file, page, label, start, end } = this.#find(key);
    // A line begins with its line break, so it is whole even after one that is not.
    const line = Buffer.from(label + JSON.stringify(value));
    if (start < 0) fs.appendFileSync(file, line);
    else writeWhole(file, Buffer.concat([page.subarray(0, start), page.subarray(end), line]), `${file}.draft`);
  }

  #find(key: string) {
    const id = digest(key);
    const file = path.join(this.#folder, String(Buffer.from(id, "base64url").readUInt16BE() % PAGES));
    const page = unless(["ENOENT"], () => statOf(file) && fs.readFileSync(file)) ?? Buffer.alloc(0);
    const label = `\n${id} `;
    const start = page.indexOf(label);
    const next = page.indexOf("\n", start + 1);
    return { file, page, label, start, end: next < 0 ? page.length : next };
  }
}
