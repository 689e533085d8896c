// One request to a bucket: signed, read to its end, and tried again while that may help.
import { AwsV4Signer } from "aws4fetch";
import { messageOf, PixmillError } from "../../../errors/pixmill-error.ts";
import { retryDelay } from "../../../scheduler/retry.ts";
import { follow, Scope } from "../../../scheduler/scope.ts";
import { quote, refuse, StaleError } from "../../refusal.ts";
import { readFailure, S3Error } from "./replies.ts";
import type { Settings } from "./settings.ts";

const FIRST_DELAY = 100;
const LONGEST_DELAY = 20_000;
const KEY_BYTES = 1024;

export interface Call<T> {
  method: "GET" | "PUT" | "DELETE";
  /** Absent for the bucket itself. */
  key?: string;
  query?: Record<string, string | undefined>;
  headers?: HeadersInit;
  body?: Blob;
  signal?: AbortSignal;
  /** Part of the try, so that a reply cut short is asked for again. */
  read(response: Response): Promise<T>;
}

/** Signatures escape five characters more than URLs do, and some servers check the path as it was sent. */
const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

function pathOf(key: string): string {
  if (!key.isWellFormed() || new TextEncoder().encode(key).length > KEY_BYTES) {
    refuse(`The key ${quote(key)} must be at most ${KEY_BYTES} bytes of UTF-8.`);
  }
  const parts = key.split("/");
  if (parts.includes(".") || parts.includes("..")) {
    refuse(`The key ${quote(key)} has "." or ".." for a folder, so its URL would name another object. Rename it.`);
  }
  return parts.map(encode).join("/");
}

const mayPass = ({ status, code }: S3Error) =>
  [0, 408, 429].includes(status) || (status >= 500 && status !== 501) || code === "RequestTimeout";

export class Client {
  readonly #settings: Settings;
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  async send<T>(call: Call<T>): Promise<T> {
    const { base, attempts } = this.#settings;
    const query = Object.entries(call.query ?? {}).flatMap(([name, value]) =>
      value ? `${name}=${encode(value)}` : [],
    );
    const url = base + pathOf(call.key ?? "") + (query.length > 0 ? `?${query.join("&")}` : "");
    const scope = new Scope();
    const stopFollowing = follow(call.signal, (reason) => scope.abort(reason));
    try {
      for (let failures = 1; ; failures++) {
        try {
          return await this.#attempt(url, call, scope);
        } catch (error) {
          scope.throwIfAborted();
          const delay = retryDelay([{ retries: attempts - 1, delay: FIRST_DELAY, factor: 2 }], failures);
          if (delay === undefined || !(error instanceof S3Error && mayPass(error))) throw error;
          // At random, so that requests which were throttled together do not come back together.
          await scope.sleep(Math.min(delay, LONGEST_DELAY) * (0.5 + Math.random() / 2));
        }
      }
    } finally {
      stopFollowing();
    }
  }

  async #attempt<T>(url: string, call: Call<T>, outer: Scope): Promise<T> {
    const { region, timeout, credentials } = this.#settings;
    const { method, body } = call;
    const signing = { ...(await outer.race(credentials())), region, service: "s3", cache: this.#signingKeys };
    const { headers } = await new AwsV4Signer({ url, method, headers: call.headers, ...signing }).sign();
    const scope = new Scope();
    const stopListening = outer.onAbort((reason) => scope.abort(reason));
    const timer = setTimeout(() => scope.abort(new Error(`it took more than ${timeout} ms`)), timeout);
    try {
      // A signature holds for one host, so a redirect is reported and not followed.
      const response = await fetch(url, { method, headers, body, redirect: "manual", signal: scope.signal });
      if (!response.ok) throw await this.#explain(call, response);
      return await call.read(response);
    } catch (cause) {
      if (cause instanceof S3Error || cause instanceof PixmillError) throw cause;
      const reason = messageOf(Object(cause).cause ?? cause) || Object(cause).cause?.code;
      throw new S3Error(`${method} ${this.#name(call)} failed at ${new URL(url).host}: ${reason}`, {
        status: 0,
        cause,
      });
    } finally {
      stopListening();
      clearTimeout(timer);
    }
  }

  #name({ key = "" }: Call<unknown>): string {
    return JSON.stringify(`s3://${this.#settings.bucket}/${key}`);
  }

  async #explain(call: Call<unknown>, response: Response): Promise<Error> {
    const { status, statusText, headers } = response;
    const { code, message = statusText } = readFailure(await response.text());
    const name = this.#name(call);
    if (code === "NoSuchKey") return new StaleError("missing", `There is no object ${name}.`);
    if (code === "InvalidObjectState") return new PixmillError("unsupported", `${name} is archived. Restore it first.`);
    const region = headers.get("x-amz-bucket-region") ?? this.#settings.region;
    const advice = region === this.#settings.region ? "" : ` Set region to ${quote(region)}.`;
    return new S3Error(`${call.method} ${name} got ${status}${code ? ` ${code}` : ""}: ${message}${advice}`, {
      status,
      code,
    });
  }
}
