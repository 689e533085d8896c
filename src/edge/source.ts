// Gets a request's image, from its body or from the handler's source.
import { Input } from "../pool/input.ts";
import type { Scope } from "../scheduler/scope.ts";
import type { BucketObject, SourceFunction } from "./options.ts";
import { fetchBelow } from "./origin.ts";
import { notFound, Refusal } from "./refusal.ts";

export interface Original {
  readonly input: Input;
  /** Those of the source's response, if it gave one. */
  readonly headers?: Headers;
  /** Whether the source took the request, and so may have chosen by who is asking. */
  readonly sawRequest?: boolean;
}

/** What reading a path that names no file throws, in Node, Deno and Bun. */
const NO_FILE = ["ENOENT", "ENOTDIR", "EISDIR", "ENAMETOOLONG"];

/** The client learns that the source failed, and not how. */
export function sourceFailure(cause: unknown): Refusal {
  if (cause instanceof Refusal) return cause;
  return NO_FILE.includes(Object(cause).code) ? notFound() : new Refusal(502, "The source failed.", { cause });
}

export function openUpload(request: Request): Original {
  if (/^multipart\//i.test(request.headers.get("content-type") ?? "")) {
    throw new Refusal(415, "Send the image itself as the body, not a form that holds it.");
  }
  return { input: new Input(request) };
}

const fromBucket = ({ body, size, httpEtag }: BucketObject) =>
  new Response(body as ReadableStream, { headers: { etag: httpEtag, "content-length": String(size) } });

export async function openOriginal(
  source: SourceFunction | URL,
  path: string,
  { request, env }: { request: Request; env: unknown },
  scope: Scope,
): Promise<Original> {
  const { signal } = scope;
  let sawRequest = false;
  const context = {
    env,
    signal,
    get request() {
      sawRequest = true;
      return request;
    },
  };
  const given = await (source instanceof URL ? fetchBelow(source, path, signal) : source(path, context));
  if (given === undefined || given === null) throw notFound();
  const found = Object(given).httpEtag ? fromBucket(given as BucketObject) : given;
  const input = new Input(found, "What source returns");
  const { status = 200, headers } = "status" in found ? found : ({} as Partial<Response>);
  if (status === 200 && !scope.aborted) return { input, headers, sawRequest };
  input.close();
  // The path is all that a base URL is sent, so a 400 is about the path. Supabase gives it for a missing file.
  const isMissing = status === 404 || status === 410 || (status === 400 && source instanceof URL);
  throw isMissing ? notFound() : new Refusal(502, `The source answered with status ${status}.`);
}
