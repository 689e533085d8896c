import { PixmillError } from "../../../errors/pixmill-error.ts";
import { integer, options, rule, text } from "../../../errors/rules.ts";
import { type BlobInput, toBlob } from "../../blob-reference.ts";
import { quote, StaleError } from "../../refusal.ts";
import { Client } from "./client.ts";
import { type Page, readPage, type S3Object } from "./replies.ts";
import { type S3Options, type Settings, settle } from "./settings.ts";

export interface RequestOptions {
  signal?: AbortSignal;
}

export interface ListOptions extends RequestOptions {
  /** Only keys that start with this. */
  prefix?: string;
  /** Only keys that this finds something in. */
  match?: RegExp;
  /** A checkpoint: the last key that an earlier listing dealt with. */
  after?: string;
  /** Keys to ask for at a time. */
  pageSize?: number;
}

export interface UploadOptions extends RequestOptions {
  /** The blob's own by default. */
  type?: string;
  /** Such as `cache-control` or `x-amz-storage-class`. */
  headers?: HeadersInit;
}

const signal = rule<AbortSignal>("an AbortSignal", (value) => value instanceof AbortSignal);
const requestOptions = options<RequestOptions>({ signal });
const listOptions = options<ListOptions>({
  prefix: text,
  match: rule("a RegExp", (value) => value instanceof RegExp),
  after: text,
  pageSize: integer(1, 1000),
  signal,
});
const uploadOptions = options<UploadOptions>({
  type: text,
  headers: rule("an object", (value) => typeof value === "object" && value !== null),
  signal,
});
// With no key, a request would be about the whole bucket.
const objectKey = rule<string>("text that is not empty", (key) => typeof key === "string" && key !== "");

const discard = async (response: Response) => void (await response.arrayBuffer());

/** A bucket, or a folder in one. Keys are given and taken without the folder. */
export class S3Bucket {
  readonly #settings: Settings;
  readonly #client: Client;

  constructor(location: string, given?: S3Options) {
    this.#settings = settle(location, given);
    this.#client = new Client(this.#settings);
  }

  /** The objects, in the server's order. A page is asked for only when the one before has been used up. */
  async *list(given?: ListOptions): AsyncGenerator<S3Object> {
    const { prefix = "", match, after, pageSize = 1000, signal } = listOptions(given, "list");
    const { folder } = this.#settings;
    const query = { "list-type": "2", "encoding-type": "url", "max-keys": `${pageSize}`, prefix: folder + prefix };
    let from: Record<string, string | undefined> | undefined = { "start-after": after && folder + after };
    while (from) {
      const { objects, next }: Page = await this.#client.send({
        method: "GET",
        query: { ...query, ...from },
        signal,
        read: async (response) => readPage(await response.text()),
      });
      for (const object of objects) {
        const key = object.key.slice(folder.length);
        // Consoles make an empty object to stand for each folder.
        const isFolder = object.key.endsWith("/") && object.size === 0;
        if (!isFolder && (!match || key.search(match) >= 0)) yield { ...object, key };
      }
      from = next === undefined ? undefined : { "continuation-token": next };
    }
  }

  /** The whole object, named by its key. */
  async get(key: string, given?: RequestOptions): Promise<File> {
    const { maxBytes } = this.#settings;
    const read = async (response: Response) => {
      const size = Number(response.headers.get("content-length"));
      if (size > maxBytes) {
        await response.body?.cancel();
        throw new PixmillError(
          "too-large",
          `${quote(key)} has ${size} bytes, and the bucket's maxBytes is ${maxBytes}.`,
        );
      }
      return new File([await response.blob()], key, { type: response.headers.get("content-type") ?? "" });
    };
    return this.#client.send({ method: "GET", key: this.#inFolder(key), ...requestOptions(given, "get"), read });
  }

  /** Replaces any object with this key. */
  async put(key: string, data: BlobInput, given?: UploadOptions): Promise<void> {
    const body = await toBlob(data);
    const { type = body.type, signal, ...rest } = uploadOptions(given, "put");
    const headers = new Headers(rest.headers);
    if (!headers.has("content-type")) headers.set("content-type", type || "application/octet-stream");
    await this.#client.send({ method: "PUT", key: this.#inFolder(key), headers, body, signal, read: discard });
  }

  /** An object that is not there counts as deleted. */
  async delete(key: string, given?: RequestOptions): Promise<void> {
    const call = { key: this.#inFolder(key), ...requestOptions(given, "delete"), read: discard };
    await this.#client.send({ method: "DELETE", ...call }).catch(unlessMissing);
  }

  #inFolder(key: string): string {
    return this.#settings.folder + objectKey(key, "A key");
  }
}

export function unlessMissing(error: unknown): undefined {
  if (!(error instanceof StaleError)) throw error;
}

export const s3Bucket = (location: string, options?: S3Options) => new S3Bucket(location, options);
