import { parseXml, XmlElement, XmlError, XmlText } from "@rgrove/parse-xml";
import { checkDefinition } from "./definition.ts";
import type { Json } from "./json.ts";
import type { Tree } from "./language/tree.ts";
import { LIMITS } from "./limits.ts";
import { quote, refuse } from "./refusal.ts";

/** XML names often have dashes. These ones mean the same with them; a participant's own names are left alone. */
const DASHED =
  /^(concurrent-iterator|on-(error|cancel|field|var)|to-(field|var)|over-if|merge-type|(field|var)-value)$/;
const undashed = (name: string) => (DASHED.test(name) ? name.replace("-", "_") : name);
const isAboutXml = (name: string) => /^(xmlns(:|$)|xml:|xsi:)/.test(name);

function toAttribute(name: string, text: string): [string, Json] {
  if (!name.startsWith("json:")) return [undashed(name), text];
  try {
    return [undashed(name.slice("json:".length)), JSON.parse(text)];
  } catch {
    refuse(`The attribute ${name} must hold JSON, not ${quote(text)}.`);
  }
}

function toTree(element: XmlElement, depth: number): Tree {
  if (depth > LIMITS.nesting) refuse(`The definition is nested more than ${LIMITS.nesting} deep.`);
  const attributes = Object.entries(element.attributes)
    .filter(([name]) => !isAboutXml(name))
    .map(([name, text]) => toAttribute(name, text));
  const text = element.children
    .map((child) => (child instanceof XmlText ? child.text : ""))
    .join("")
    .trim();
  if (text) attributes.push([text, null]);
  const children = element.children.filter((child) => child instanceof XmlElement);
  return [undashed(element.name), Object.fromEntries(attributes), children.map((child) => toTree(child, depth + 1))];
}

/**
 * Reads a definition, one element a node. Attributes are text, unless spelled `json:name`, and an element's own text
 * is the key whose value is null. No entity is ever expanded or fetched.
 */
export function fromXml(source: string): Tree {
  try {
    return checkDefinition(toTree(parseXml(source.trimStart()).root as XmlElement, 0));
  } catch (error) {
    if (error instanceof RangeError) refuse(`The definition is nested more than ${LIMITS.nesting} deep.`);
    if (error instanceof XmlError) refuse(`The definition is not well-formed XML. ${error.message}`);
    throw error;
  }
}
