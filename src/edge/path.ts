import { notFound, Refusal } from "./refusal.ts";

/** Hidden files and "..", separators, control characters, and what one more decoding would turn into these. */
const UNSAFE_SEGMENT = /^$|^\.|[/\\\p{Cc}]|%(25)*(2e|2f|5c)/iu;

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw new Refusal(400, "The path is not percent-encoded UTF-8. Write a % as %25.");
  }
}

/** The decoded path below a prefix, with its leading slash. Joined to a folder or a URL, it cannot lead out of it. */
export function pathBelow(prefix: string, pathname: string): string {
  const start = prefix.replace(/\/?$/, "/");
  if (!`${pathname}/`.startsWith(start)) throw notFound();
  const rest = pathname.slice(start.length);
  const segments = rest ? rest.split("/").map(decodeSegment) : [];
  if (segments.some((segment) => UNSAFE_SEGMENT.test(segment))) {
    throw new Refusal(
      400,
      "No part of the path may be empty, start with a dot, or hold a slash or a control character.",
    );
  }
  return `/${segments.join("/")}`;
}

/** A prefix as it stands in a URL's `pathname`. */
export const encodePrefix = (prefix: string): string =>
  Object.assign(new URL("http://host"), { pathname: prefix }).pathname;
