import { invalid, options, text } from "../../errors/rules.ts";
import { type BlobReference, blobId, isBlobReference } from "../blob-reference.ts";
import { quote, StaleError } from "../refusal.ts";
import type { BlobStore } from "../storage/storage.ts";

export type BlobInput = Blob | BufferSource | Uint8Array | Response | ReadableStream<Uint8Array>;

export interface PutOptions {
  type?: string;
  name?: string;
  /** A new one by default. An id made from a call's `key` makes a repeated call replace its own blob. */
  id?: string;
}

const putOptions = options<PutOptions>({ type: text, name: text, id: blobId });

async function toBlob(data: BlobInput): Promise<Blob> {
  if (data instanceof Blob) return data;
  if (data instanceof ReadableStream) return new Response(data).blob();
  if (data instanceof Response)
    return data.ok ? data.blob() : invalid("The response's status", "200 to 299", data.status);
  const isBytes = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
  return isBytes ? new Blob([data as BufferSource]) : invalid("A blob", "bytes, a Blob, a Response or a stream", data);
}

function idOf(reference: unknown): string {
  if (!isBlobReference(reference)) invalid("The blob", "a reference from put()", reference);
  return blobId(reference.__blob__, "A blob's id");
}

/** Bytes stay here, and runs hold references to them. */
export class Blobs {
  readonly #store: BlobStore;

  constructor(store: BlobStore) {
    this.#store = store;
  }

  async put(data: BlobInput, given?: PutOptions): Promise<BlobReference> {
    const blob = await toBlob(data);
    const { id = crypto.randomUUID(), type = blob.type, name = (blob as File).name } = putOptions(given, "put");
    await this.#store.write(id, blob);
    return { __blob__: id, size: blob.size, type, ...(name && { name }) };
  }

  async get(reference: BlobReference): Promise<File> {
    const blob = await this.#store.read(idOf(reference));
    if (!blob) throw new StaleError("missing", `The blob ${quote(reference.__blob__)} is not in this engine's blobs.`);
    return new File([blob], reference.name ?? "", { type: reference.type });
  }

  async delete(reference: BlobReference): Promise<void> {
    await this.#store.delete(idOf(reference));
  }
}
