import { invalid, rule } from "../errors/rules.ts";
import { isObject, type JsonObject } from "./json.ts";

/** What stands for a blob in a run's fields. A pipeline adds the picture's size and tags. */
export type BlobReference = JsonObject & {
  readonly __blob__: string;
  readonly size: number;
  readonly type: string;
  readonly name?: string;
};

export function isBlobReference(value: unknown): value is BlobReference {
  return isObject(value) && typeof value.__blob__ === "string";
}

/** A reference can be forged like any field, so an id is kept to what is safe as a file's name or an object's key. */
export const isBlobId = (id: unknown) => typeof id === "string" && /^[a-z0-9_-]{1,128}$/.test(id);
export const blobId = rule<string>("up to 128 small letters, digits, dashes and underscores", isBlobId);

export type BlobInput = Blob | BufferSource | Uint8Array | Response | ReadableStream<Uint8Array>;

export async function toBlob(data: BlobInput): Promise<Blob> {
  if (data instanceof Blob) return data;
  if (data instanceof ReadableStream) return new Response(data).blob();
  if (data instanceof Response)
    return data.ok ? data.blob() : invalid("The response's status", "200 to 299", data.status);
  const isBytes = data instanceof ArrayBuffer || ArrayBuffer.isView(data);
  return isBytes ? new Blob([data as BufferSource]) : invalid("A blob", "bytes, a Blob, a Response or a stream", data);
}
