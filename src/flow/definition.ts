import { PixmillError } from "../errors/pixmill-error.ts";
import { compile } from "./interpreter/program.ts";
import { checkExtent, toJson } from "./json.ts";
import type { Tree } from "./language/tree.ts";
import { LIMITS } from "./limits.ts";
import { refuse } from "./refusal.ts";

const FETCH_TIMEOUT = 30_000;

/** A frozen copy of a tree that is known to be right. */
export function checkDefinition(value: unknown): Tree {
  if (typeof value === "string") {
    refuse(
      "A definition is a tree or a URL object, not text. Use new URL() to fetch one, or parseDefinition() to read one.",
    );
  }
  const tree = toJson(value, "The definition") as Tree;
  checkExtent(tree, "The definition");
  compile(tree, "0");
  return tree;
}

function decode(bytes: ArrayBuffer | Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    refuse("The definition is not UTF-8 text. Save it as UTF-8.");
  }
}

/** Reads a definition from JSON, or from XML, whose parser is loaded only then. */
export async function parseDefinition(file: string | ArrayBuffer | Uint8Array): Promise<Tree> {
  const source = typeof file === "string" ? file : decode(file);
  const text = source.trimStart();
  if (text === "") refuse("The definition is empty.");
  if (text.startsWith("<")) return (await import("./xml.ts")).fromXml(source);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    refuse(`The definition is neither XML nor valid JSON in UTF-8: ${(error as Error).message}`);
  }
  return checkDefinition(typeof value === "string" ? [value] : value);
}

export async function fetchDefinition(url: URL): Promise<Tree> {
  // Its query may hold a secret.
  const where = `The definition at ${url.protocol}//${url.host}${url.pathname.slice(0, 200)}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(FETCH_TIMEOUT) }).catch((cause) => {
    throw new PixmillError("invalid-option", `${where} could not be fetched: ${cause.cause?.message ?? cause.name}`, {
      cause,
    });
  });
  if (!response.ok) refuse(`${where} could not be fetched: the server answered ${response.status}.`);
  let size = 0;
  const counter = new TransformStream<Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > LIMITS.size) throw new PixmillError("too-large", `${where} is over ${LIMITS.size / 2 ** 20} MB.`);
      controller.enqueue(chunk);
    },
  });
  return parseDefinition(await new Response(response.body?.pipeThrough(counter)).arrayBuffer());
}
