import { blobId, isBlobId } from "../../blob-reference.ts";
import type { BlobStore } from "../storage.ts";
import { s3Bucket, unlessMissing } from "./bucket.ts";
import type { S3Options } from "./settings.ts";

/** Marks the objects that are blobs, so that clearing out old ones touches nothing else in a shared bucket. */
const SUFFIX = ".blob";

const keyOf = (id: string) => blobId(id, "A blob's id") + SUFFIX;

/** One object a blob, in a bucket or in a folder of one: `s3://name/folder`. */
export function s3Blobs(location: string, options?: S3Options): BlobStore {
  const bucket = s3Bucket(location, options);
  return {
    write: async (id, blob) => bucket.put(keyOf(id), blob),
    read: async (id) => bucket.get(keyOf(id)).catch(unlessMissing),
    delete: async (id) => bucket.delete(keyOf(id)),
    async *list() {
      for await (const { key, modifiedAt } of bucket.list()) {
        const id = key.slice(0, -SUFFIX.length);
        if (key.endsWith(SUFFIX) && isBlobId(id)) yield { id, storedAt: modifiedAt };
      }
    },
  };
}
