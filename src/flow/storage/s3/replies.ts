// The XML that S3 answers with.
import { parseXml, XmlElement } from "@rgrove/parse-xml";

export interface S3Object {
  key: string;
  size: number;
  /** Milliseconds since the epoch. */
  modifiedAt: number;
  etag: string;
}

export interface Page {
  objects: S3Object[];
  /** The continuation token, unless this is the last page. */
  next?: string;
}

/** The bucket could not be reached or used. What is wrong with just one object is a `PixmillError`. */
export class S3Error extends Error {
  static override readonly name = "S3Error";
  override readonly name = "S3Error";
  /** The HTTP status, or 0 if no whole reply came. */
  readonly status: number;
  /** S3's own, such as `SlowDown`, if it gave one. */
  readonly code: string | undefined;

  constructor(message: string, { status, code, ...rest }: { status: number; code?: string } & ErrorOptions) {
    super(message, rest);
    this.status = status;
    this.code = code;
  }
}

const childrenOf = (parent: XmlElement | null, name: string) =>
  (parent?.children ?? []).filter((child): child is XmlElement => child instanceof XmlElement && child.name === name);

const textOf = (parent: XmlElement | null, name: string): string | undefined => childrenOf(parent, name)[0]?.text;

/** A proxy or a load balancer may answer with anything. */
function rootOf(xml: string): XmlElement | null {
  try {
    return parseXml(xml).root;
  } catch {
    return null;
  }
}

export function readFailure(xml: string): { code?: string; message?: string } {
  const root = rootOf(xml);
  return { code: textOf(root, "Code"), message: textOf(root, "Message") };
}

/** A reply that is not a whole page throws, since a listing must never seem to have ended when it has not. */
export function readPage(xml: string): Page {
  const root = rootOf(xml);
  if (root?.name !== "ListBucketResult") throw new Error("the reply is not a listing; check the endpoint");
  const truncated = textOf(root, "IsTruncated") === "true";
  const next = truncated ? textOf(root, "NextContinuationToken") : undefined;
  if (truncated && !next) throw new Error("the listing has no continuation token; the server must have ListObjectsV2");
  // Amazon writes a space as "+". A server that does not escape keys says so by leaving this out.
  const escaped = textOf(root, "EncodingType") === "url";
  const objects = childrenOf(root, "Contents").map((entry) => {
    const key = textOf(entry, "Key") ?? "";
    return {
      key: escaped ? decodeURIComponent(key.replaceAll("+", " ")) : key,
      size: Number(textOf(entry, "Size")),
      modifiedAt: Date.parse(textOf(entry, "LastModified") ?? ""),
      etag: textOf(entry, "ETag") ?? "",
    };
  });
  return { objects, next };
}
