import { invalid, options, text } from "../../errors/rules.ts";
import { type BlobInput, type BlobReference, blobId, isBlobReference, toBlob } from "../blob-reference.ts";
import { quote, StaleError } from "../refusal.ts";
import type { BlobStore } from "../storage/storage.ts";

export interface PutOptions {
  type?: string;
  name?: string;
  /** A new one by default. An id made from a call's `key` makes a repeated call replace its own blob. */
  id?: string;
}

const putOptions = options<PutOptions>({ type: text, name: text, id: blobId });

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
    const file = new File([blob], reference.name ?? "", { type: reference.type });
    // A store's blob may have a quicker way to its bytes.
    return Object.assign(file, { arrayBuffer: () => blob.arrayBuffer() });
  }

  async delete(reference: BlobReference): Promise<void> {
    await this.#store.delete(idOf(reference));
  }
}
