// Templates are parsed once, before any value goes in, so data is never read as syntax.
import { isList, type Json, type JsonObject, toText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { quote, refuse } from "../refusal.ts";
import type { Path } from "./path.ts";

export type Space = "fields" | "variables";

/** Where a value lives. */
export interface Address {
  space: Space;
  path: Path;
  /** A variable spelled `/name`. */
  atRoot?: boolean;
}

export interface Values {
  read(address: Address): Json | undefined;
}

export type Template<T> = (values: Values) => T;

const SPACE_PREFIX = /^(?:(?<variable>v|var|variable)|f|fld|field):/;
const WHOLE_VALUE = /^\$(?:(?:v|var|variable|f|fld|field):[^\s${}]+|[^\s${}:]+)$/;
/** Stands for each character of a placeholder. It is a private-use character, so no syntax matches it. */
export const MASK = "\uE000";

/** Literal text at the even indexes, and the insides of the outermost placeholders at the odd ones. */
function split(text: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: mark, index } of text.matchAll(/\\\$\{|\$\{|\}/g)) {
    if (mark === "${" ? depth++ === 0 : mark === "}" && depth > 0 && --depth === 0) {
      parts.push(text.slice(start, index));
      start = index + mark.length;
    }
    if (depth > LIMITS.nesting) refuse(`${quote(text)} is nested more than ${LIMITS.nesting} deep.`);
  }
  if (depth > 0) refuse(`${quote(text)} has a \${ with no } to close it.`);
  return [...parts, text.slice(start)];
}

/** The text at the same length with its placeholders hidden, for finding the syntax around them. */
export function masked(text: string): string {
  return split(text)
    .map((part, i) => (i % 2 ? MASK.repeat(part.length + 3) : part))
    .join("");
}

export function splitOutside(text: string, separator: string): string[] {
  let start = 0;
  return masked(text)
    .split(separator)
    .map(({ length }) => {
      start += length + separator.length;
      return text.slice(start - length - separator.length, start - separator.length);
    });
}

/** `a.b`, `f:a.b`, `v:a` or `v:/a`. A placeholder inside gives part of one key, whatever its value holds. */
export function address(text: string, usual: Space = "fields"): Template<Address> {
  const prefix = SPACE_PREFIX.exec(text);
  const space = !prefix ? usual : prefix.groups?.variable ? "variables" : "fields";
  const rest = text.slice(prefix?.[0].length);
  const atRoot = space === "variables" && rest.startsWith("/");
  const keys = splitOutside(atRoot ? rest.slice(1) : rest, ".");
  if (!rest.includes("${")) {
    const fixed = { space, path: keys, atRoot };
    return () => fixed;
  }
  const templates = keys.map((key) => textTemplate(key));
  return (values) => ({ space, path: templates.map((key) => key(values)), atRoot });
}

function valueAt(text: string): Template<Json> {
  const place = address(text.trim());
  return (values) => values.read(place(values)) ?? null;
}

const isQuoted = (inside: string) => /^["']/.test(inside);

/** `protect` is applied to each value, where the text around it has a syntax of its own. */
export function textTemplate(text: string, protect = (value: string) => value): Template<string> {
  if (!text.includes("${")) return () => text;
  const parts = split(text).map((part, i): Template<string> => {
    if (i % 2 === 0) return () => part.replaceAll("\\${", "${");
    const value = valueAt(isQuoted(part) ? part.slice(1) : part);
    return (values) => protect(isQuoted(part) ? JSON.stringify(toText(value(values))) : toText(value(values)));
  });
  return (values) => parts.reduce((sum, part) => sum + part(values), "");
}

/** The value itself, if the text is `$path`. */
export function wholeValue(text: string): Template<Json> | undefined {
  const isWhole = text[0] === "$" && text[1] !== "$" && WHOLE_VALUE.test(masked(text));
  return isWhole ? valueAt(text.slice(1)) : undefined;
}

/** If the text is one placeholder and nothing else: its value, and whether it asks to be taken as text. */
export function solePlaceholder(text: string): { value: Template<Json>; quoted: boolean } | undefined {
  const [before, inside, after, ...more] = split(text);
  if (before !== "" || after !== "" || more.length > 0) return undefined;
  return { value: valueAt(isQuoted(inside) ? inside.slice(1) : inside), quoted: isQuoted(inside) };
}

export function objectTemplate(object: JsonObject): Template<JsonObject> {
  const entries = Object.entries(object).map(([key, value]) => [textTemplate(key), valueTemplate(value)] as const);
  return (values) => Object.fromEntries(entries.map(([key, value]) => [key(values), value(values)]));
}

export function valueTemplate(value: Json): Template<Json> {
  if (typeof value === "string") return wholeValue(value) ?? textTemplate(value);
  if (typeof value !== "object" || value === null) return () => value;
  if (!isList(value)) return objectTemplate(value);
  const items = value.map(valueTemplate);
  return (values) => items.map((item) => item(values));
}

/** A value that `convert` checks: at launch when it is written out, and else each time that it is filled in. */
export function checkedTemplate<T>(value: Json, convert: (value: Json) => T): Template<T> {
  if (!JSON.stringify(value).includes("$")) {
    const fixed = convert(value);
    return () => fixed;
  }
  const template = valueTemplate(value);
  return (values) => convert(template(values));
}

/** `/source/flags`. Values that go into it match only themselves. */
export function patternTemplate(source: string, flags = ""): Template<RegExp> {
  const text = textTemplate(source, RegExp.escape);
  const compile: Template<RegExp> = (values) => {
    try {
      return new RegExp(text(values), flags);
    } catch (error) {
      refuse(`${(error as Error).message}.`);
    }
  };
  const sample = compile({ read: () => "x" });
  return source.includes("${") ? compile : () => sample;
}
