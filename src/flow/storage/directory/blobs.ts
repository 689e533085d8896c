import fs from "node:fs";
import path from "node:path";
import { text } from "../../../errors/rules.ts";
import { blobId } from "../../blob-reference.ts";
import type { BlobStore } from "../storage.ts";
import { replaceFile } from "./files.ts";

/** One file a blob. Machines may share the folder. */
export function directoryBlobs(folder: string): BlobStore {
  const root = path.resolve(text(folder, "The folder"));
  fs.mkdirSync(root, { recursive: true });
  const fileOf = (id: string) => path.join(root, blobId(id, "A blob's id"));
  return {
    write: async (id, blob) => replaceFile(fileOf(id), blob.stream(), `${fileOf(id)}.${crypto.randomUUID()}.new`),
    // The bytes are not read until they are asked for, so calls that wait for the pool hold none.
    read: async (id) => (fs.existsSync(fileOf(id)) ? fs.openAsBlob(fileOf(id)) : undefined),
    delete: async (id) => fs.promises.rm(fileOf(id), { force: true }),
    async *list() {
      for await (const { name } of await fs.promises.opendir(root)) {
        const stats = !name.includes(".") && fs.statSync(path.join(root, name), { throwIfNoEntry: false });
        if (stats) yield { id: name, storedAt: stats.mtimeMs };
      }
    },
  };
}
