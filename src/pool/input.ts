import { messageOf, PixmillError } from "../errors/pixmill-error.ts";
import { invalid } from "../errors/rules.ts";
import { enforce, type Limits } from "../image/limits.ts";
import { checkPixels } from "../image/pixels.ts";
import type { Pixels } from "../image/shape.ts";
import type { Scope } from "../scheduler/scope.ts";
import { abandon, isPromise, isStream, openSource, type Reader, type Source } from "../scheduler/source.ts";
import { Collector, free, openBody } from "./collector.ts";

export type ImageInput =
  | ArrayBufferView
  | ArrayBuffer
  | Blob
  | Response
  | Request
  | ReadableStream<Uint8Array>
  | AsyncIterable<Uint8Array>
  | Pixels;

export type ImageData = Uint8Array | Pixels;

type Grow = (bytes: number) => unknown;

export const isPixels = (data: ImageData): data is Pixels => !ArrayBuffer.isView(data);

export const bytesOf = (data: ImageData): Pixels["data"] => (isPixels(data) ? data.data : data);

// Values are told apart by their shape, since `instanceof` fails on those of another frame or of a polyfill.
const kindOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);
const isBuffer = (value: unknown): value is ArrayBuffer => kindOf(value).endsWith("ArrayBuffer");
const isBinary = (value: unknown) => ArrayBuffer.isView(value) || isBuffer(value);
const isBlob = (value: object): value is Blob => "arrayBuffer" in value && "slice" in value;
const isMessage = (value: object): value is Response | Request => "bodyUsed" in value;
const hasPixels = (value: object): value is Pixels => "data" in value && "width" in value;

export function isImageInput(value: unknown): value is ImageInput {
  if (typeof value !== "object" || value === null) return false;
  return isBinary(value) || isBlob(value) || isMessage(value) || isStream(value) || hasPixels(value);
}

function toBytes(value: ArrayBufferView | ArrayBuffer): Uint8Array {
  if (value.byteLength === 0) return new Uint8Array();
  return isBuffer(value) ? new Uint8Array(value) : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

function refuse(value: unknown, name: string): never {
  let advice = "";
  if (typeof value === "string" || value instanceof URL) advice = " (read a path or fetch a URL yourself first)";
  else if (isPromise(value)) advice = " (await the promise first)";
  invalid(name, `bytes, a Blob, a Response, a stream or { data, width, height }${advice}`, value);
}

const lengthOf = ({ headers }: Response | Request) =>
  Number(headers.get("content-length")?.match(/^\d{1,15}$/)) || undefined;

function bodyOf(message: Response | Request): Source<unknown> {
  if ("ok" in message && !message.ok) {
    throw new PixmillError(
      "unsupported",
      `The response has status ${message.status}, so it holds no image. Check the URL and its credentials.`,
    );
  }
  return message.body ?? [];
}

/** A Node stream that fails before it is read would end the process. With a listener, its reader gets the error. */
export function holdErrors(input: unknown): void {
  if (typeof Object(input).pipe === "function") Object(input).on?.("error", () => {});
}

const handedOver = new WeakSet<object>();

/** Anything that `run` takes, read once and only when asked. */
export class Input {
  readonly name: string | undefined;
  /** Its length in bytes, where that is known before reading. A `Content-Length` is only a hint. */
  readonly size: number | undefined;
  #data: ImageData | undefined;
  #unread: Blob | Response | Request | Source<unknown> | undefined;
  /** Whether the bytes were read here, so that no caller holds them. */
  #owned: boolean;

  constructor(value: unknown, name = "The input") {
    if (!isImageInput(value)) refuse(value, name);
    if (isBinary(value)) this.#data = toBytes(value);
    else if (hasPixels(value)) this.#data = checkPixels(value, "pixels");
    else this.#unread = value;
    this.#owned = handedOver.delete(value);
    holdErrors(value);

    if (this.#data) this.size = bytesOf(this.#data).length;
    else if (isBlob(value)) this.size = value.size;
    else if (isMessage(value)) this.size = lengthOf(value);
    if (this.#unread && "name" in value && typeof value.name === "string") this.name = value.name;
  }

  /** Its content, once that is in memory. */
  get data(): ImageData | undefined {
    return this.#data;
  }

  /** Whether reading may take any length of time. */
  get slow(): boolean {
    return this.#unread !== undefined && !isBlob(this.#unread);
  }

  /** Refuses at once what is known to be too long. Pixels come under the limit on pixels instead. */
  check(limits: Limits): void {
    if (this.size === undefined || (this.#data && isPixels(this.#data))) return;
    enforce(limits, "inputBytes", this.size, `This input has ${this.size} bytes`);
  }

  /** `grow` is awaited before each chunk of a stream is kept. Room for `expected` bytes is made at once. */
  async read(limits: Limits, scope: Scope, grow?: Grow, expected = this.size): Promise<ImageData> {
    const from = this.#unread;
    if (!from) return this.#data as ImageData;
    if (Object(from).bodyUsed || Object(from).locked || Object(from).readableEnded) {
      throw new PixmillError(
        "invalid-option",
        "This input has been read already, and a stream can be read only once. Pass a fresh one, or a Blob.",
      );
    }
    try {
      if (isBlob(from)) this.#data = new Uint8Array(await scope.race(from.arrayBuffer()));
      else {
        const reader = isMessage(from) ? openBody(bodyOf(from)) : openSource(from);
        this.#data = await readAll(reader, limits, scope, grow, expected);
      }
    } catch (cause) {
      if (scope.aborted || cause instanceof PixmillError) throw cause;
      throw new PixmillError("truncated", `The input could not be read to its end: ${messageOf(cause)}`, { cause });
    }
    this.#unread = undefined;
    this.#owned = true;
    return this.#data;
  }

  /** Closes a stream that a failed job did not get to read, so that it holds no file or connection. */
  close(): void {
    const from = this.#unread;
    if (from && !isBlob(from)) abandon(() => openSource(isMessage(from) ? (from.body ?? []) : from));
  }

  /** Frees what was read here, which nothing may use afterwards. */
  free(): void {
    if (this.#owned) free((this.#data as Uint8Array).buffer);
  }

  /** Its content, for one run that may pass what was read here on to a worker, with no copy. */
  handOver(): ImageData {
    if (this.#owned) handedOver.add(this.#data as Uint8Array);
    return this.#data as ImageData;
  }

  /** Its content in a buffer that can be handed to a worker. On the `last` use, what was read here is not copied. */
  detachable(last: boolean, spare: ArrayBuffer | undefined): ImageData {
    const data = this.#data as ImageData;
    if (last && this.#owned) return data;
    const { length } = bytesOf(data);
    const copy = spare && spare.byteLength >= length ? new Uint8Array(spare, 0, length) : new Uint8Array(length);
    copy.set(bytesOf(data));
    return isPixels(data) ? { ...data, data: copy } : copy;
  }
}

async function readAll(reader: Reader<unknown>, limits: Limits, scope: Scope, grow?: Grow, expected?: number) {
  const collector = new Collector(expected);
  let length = 0;
  try {
    for (let step = await scope.race(reader.next()); !step.done; step = await scope.race(reader.next())) {
      if (!isBinary(step.value)) invalid("Each chunk of a stream", "bytes (open it with no text encoding)", step.value);
      length += step.value.byteLength;
      enforce(limits, "inputBytes", length, `This input has at least ${length} bytes`);
      await grow?.(length);
      collector.add(toBytes(step.value));
    }
  } catch (error) {
    abandon(() => reader);
    collector.discard();
    throw error;
  }
  return collector.finish();
}
