import { toBase64Url } from "./signature.ts";
import type { Original } from "./source.ts";

const TAG_BYTES = 16;

/** Weak, since a later version may code the same picture in other bytes. */
export async function etagOf(content: string | Uint8Array<ArrayBuffer>): Promise<string> {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  return `W/"${toBase64Url((await crypto.subtle.digest("SHA-256", bytes)).slice(0, TAG_BYTES))}"`;
}

/** Whether the client has this version already. RFC 9110, section 13.1.2. */
export function isFresh({ headers }: Request, etag: string): boolean {
  const known = (headers.get("if-none-match") ?? "").split(",").map((tag) => tag.trim());
  return known.some((tag) => tag === "*" || tag === etag || `W/${tag}` === etag);
}

/** What its source keeps out of shared caches, or needed credentials to get, stays out of them. */
export function cacheControlOf(request: Request, { headers, sawRequest }: Original, maxAge: number): string {
  const ofSource = headers?.get("cache-control") ?? "";
  if (/\bno-store\b/i.test(ofSource)) return "no-store";
  // Most requests carry some cookie, so one counts only if the source could have read it.
  const hasCredentials = request.headers.has("authorization") || (sawRequest && request.headers.has("cookie"));
  const isPrivate = /\bprivate\b/i.test(ofSource) || hasCredentials;
  return `${isPrivate ? "private" : "public"}, max-age=${maxAge}`;
}
