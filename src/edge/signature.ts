import { base64urlnopad } from "@scure/base";
import { fields, invalid, oneOf, optional, rule, text } from "../errors/rules.ts";
import { encodePrefix, pathBelow } from "./path.ts";
import { isTracking } from "./query.ts";
import { Refusal } from "./refusal.ts";

export interface SignOptions {
  secret: string;
  /** When the URL stops working. By default it never does. */
  expires?: Date;
  /** The start of the URL's path that is not part of the image's own. */
  prefix?: string;
  /** A URL is good for reading, the default, or for uploading. */
  method?: "GET" | "POST";
}

const SHORTEST_SECRET = 16;
/** 32 bytes in base64url, whose last two bits are zero. */
const SIGNATURE = /^[\w-]{42}[AEIMQUYcgkosw048]$/;
/** Stands in for the origin of a URL that has none. */
const NOWHERE = "http://relative.invalid";

/** Its message never shows the value. */
export function checkSecret(value: unknown, name: string): string {
  if (typeof value === "string" && value.length >= SHORTEST_SECRET) return value;
  return invalid(name, `a string of at least ${SHORTEST_SECRET} characters`, value && "***");
}

const checkOptions = fields<SignOptions>({
  secret: checkSecret,
  expires: optional(rule("a Date", (value) => value instanceof Date && value.getTime() >= 0)),
  prefix: optional(text),
  method: optional(oneOf(["GET", "POST"])),
});

const utf8 = (value: string) => new TextEncoder().encode(value);

const keyOf = (secret: string) =>
  crypto.subtle.importKey("raw", utf8(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign", "verify"]);

/** What is signed. Proxies may reorder a query, or encode it otherwise. */
function messageOf(method: string, path: string, search: URLSearchParams): Uint8Array<ArrayBuffer> {
  const signed = new URLSearchParams([...search].filter(([name]) => name !== "sig" && !isTracking(name)));
  signed.sort();
  return utf8(`${method === "POST" ? "POST" : "GET"}\n${path}\n${signed}`);
}

export const toBase64Url = (bytes: ArrayBuffer): string => base64urlnopad.encode(new Uint8Array(bytes));

/** Adds `sig` to a path or a whole URL, for a handler that has the same secret. */
export async function signUrl(address: string | URL, options: SignOptions): Promise<string> {
  const { secret, expires, prefix = "", method = "GET" } = checkOptions(options, "signUrl");
  const url = new URL(address, NOWHERE);
  let path: string;
  try {
    path = pathBelow(encodePrefix(prefix), url.pathname);
  } catch {
    invalid("signUrl's path", "one that the handler serves, below the prefix", url.pathname);
  }
  if (expires) url.searchParams.set("expires", String(Math.floor(expires.getTime() / 1000)));
  const signature = await crypto.subtle.sign("HMAC", await keyOf(secret), messageOf(method, path, url.searchParams));
  url.searchParams.set("sig", toBase64Url(signature));
  return url.origin === NOWHERE ? url.href.slice(NOWHERE.length) : url.href;
}

/** Refuses a request that none of the secrets signed. Gives the seconds for which it stays good. */
export async function verify(
  secrets: readonly string[],
  method: string,
  path: string,
  search: URLSearchParams,
): Promise<number> {
  const given = search.get("sig") ?? "";
  if (!SIGNATURE.test(given)) throw new Refusal(403, "This URL needs a signature.");
  const signature = base64urlnopad.decode(given);
  const message = messageOf(method, path, search);
  const signed = async (secret: string) => crypto.subtle.verify("HMAC", await keyOf(secret), signature, message);
  if (!(await Promise.all(secrets.map(signed))).includes(true)) throw new Refusal(403, "The signature is wrong.");
  const left = Number(search.get("expires") ?? Infinity) - Date.now() / 1000;
  if (left > 0) return Math.floor(left);
  throw new Refusal(403, "This URL has expired.");
}
