import fs from "node:fs";
import path from "node:path";
import { text } from "../../../errors/rules.ts";
import { blobId, isBlobId } from "../../blob-reference.ts";
import type { BlobStore } from "../storage.ts";
import { replaceFile } from "./files.ts";

/** A draft this old was left by a writer that died. */
const DRAFT_LIFE = 86_400_000;
const DRAFT = /^[\w-]+\.[\da-f-]{36}\.new$/;

/**
 * The bytes are not read until they are asked for, so calls that wait for the pool hold none. Node's own way to read them
 * takes four times as long, and fails if a repeated call has written the blob again meanwhile.
 */
async function openBlob(file: string): Promise<Blob> {
  async function arrayBuffer(): Promise<ArrayBuffer> {
    const bytes = await fs.promises.readFile(file);
    return (bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer;
  }
  return Object.assign(await fs.openAsBlob(file), { arrayBuffer });
}

/** One file a blob. Machines may share the folder. */
export function directoryBlobs(folder: string): BlobStore {
  const root = path.resolve(text(folder, "The folder"));
  fs.mkdirSync(root, { recursive: true });
  const fileOf = (id: string) => path.join(root, blobId(id, "A blob's id"));
  return {
    write: async (id, blob) => replaceFile(fileOf(id), blob.stream(), `${fileOf(id)}.${crypto.randomUUID()}.new`),
    read: async (id) => (fs.existsSync(fileOf(id)) ? openBlob(fileOf(id)) : undefined),
    delete: async (id) => fs.promises.rm(fileOf(id), { force: true }),
    async *list() {
      for await (const { name } of await fs.promises.opendir(root)) {
        const file = path.join(root, name);
        const stats = fs.statSync(file, { throwIfNoEntry: false });
        if (!stats?.isFile()) continue;
        if (isBlobId(name)) yield { id: name, storedAt: stats.mtimeMs };
        else if (DRAFT.test(name) && stats.mtimeMs < Date.now() - DRAFT_LIFE) fs.rmSync(file, { force: true });
      }
    },
  };
}
