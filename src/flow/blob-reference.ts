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
