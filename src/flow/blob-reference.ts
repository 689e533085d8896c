import { rule } from "../errors/rules.ts";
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
export const blobId = rule<string>(
  "up to 128 small letters, digits, dashes and underscores",
  (id) => typeof id === "string" && /^[a-z0-9_-]{1,128}$/.test(id),
);
