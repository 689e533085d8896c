import { invalid } from "../errors/rules.ts";
import { pathBelow } from "./path.ts";
import { Refusal } from "./refusal.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 3;

export function checkBase(value: unknown, name: string): URL {
  const base = URL.canParse(String(value)) ? new URL(String(value)) : undefined;
  if (!base || !/^https?:$/.test(base.protocol)) invalid(name, "a function, or an http or https URL", value);
  if (base.username || base.password) invalid(name, "a function that sends the credentials in a header", base);
  base.pathname = base.pathname.replace(/\/?$/, "/");
  return base;
}

function isBelow(base: URL, { protocol, host, username, password, pathname }: URL): boolean {
  try {
    pathBelow(base.pathname, pathname);
  } catch {
    return false;
  }
  return protocol === base.protocol && host === base.host && !username && !password;
}

/** Fetches a path below a base URL, and nothing else. No header of the client's is passed on. */
export async function fetchBelow(base: URL, path: string, signal: AbortSignal): Promise<Response> {
  let url = new URL(base);
  url.pathname += path.slice(1).split("/").map(encodeURIComponent).join("/");
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await fetch(url, { redirect: "manual", signal });
    const location = response.headers.get("location");
    if (!location || !REDIRECTS.includes(response.status)) return response;
    await response.body?.cancel();
    url = new URL(location, url);
    if (!isBelow(base, url)) throw new Refusal(502, "The source redirected to a place outside its base URL.");
  }
  throw new Refusal(502, `The source redirected more than ${MOST_REDIRECTS} times.`);
}
