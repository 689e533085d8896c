import { isObject, type Json, type JsonObject } from "../json.ts";
import type { Tree } from "./tree.ts";

/** Text such as `30s` or `1h30m`, or a number of seconds. */
type Duration = string | number;
/** A number, or a template that gives one. */
type Count = number | `$${string}`;

export interface CommonAttributes {
  if?: string | boolean;
  unless?: string | boolean;
  timeout?: Duration;
  on_cancel?: string | Tree;
  on_error?: string | Tree | readonly (readonly [pattern: string | null, handler: string | Tree])[];
}

export interface ConcurrenceAttributes extends CommonAttributes {
  count?: Count;
  over_if?: string;
  remaining?: "cancel" | "forget" | "wait";
  merge_type?: "isolate" | "stack" | "ignore";
}

export interface IteratorAttributes extends CommonAttributes {
  on?: string | readonly Json[];
  on_field?: string;
  on_var?: string;
  times?: Count;
  to_field?: string;
  to_var?: string;
}

/** A child given as text is a call of that name. */
type Child = Tree | string;
type Block<A> = (...parts: [attributes: A, ...children: Child[]] | Child[]) => Tree;

const node = (name: string, attributes: object = {}, children: Child[] = []): Tree => [
  name,
  attributes as JsonObject,
  children.map((child) => (typeof child === "string" ? node(child) : child)),
];

function block<A extends object>(name: string): Block<A> {
  return (...[first, ...rest]) =>
    isObject(first) || first === undefined
      ? node(name, first as A, rest as Child[])
      : node(name, {}, [first, ...rest] as Child[]);
}

/** Names that `set` would take for its own attributes. */
const TAKEN = /^(if|unless|timeout|on_error|on_cancel|f|fld|field|v|var|variable)$/;
const asFields = (values: JsonObject) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [TAKEN.test(name) ? `f:${name}` : name, value]));

const definition = block<CommonAttributes & { name?: string }>("define");

/** `define(...children)` makes a definition, and its properties make the other nodes. Each gives a plain tree. */
export const define = Object.assign(definition, {
  sequence: block<CommonAttributes>("sequence"),
  concurrence: block<ConcurrenceAttributes>("concurrence"),
  iterator: block<IteratorAttributes>("iterator"),
  concurrentIterator: block<IteratorAttributes & ConcurrenceAttributes & { limit?: Count }>("concurrent_iterator"),
  /** Calls the subprocess or participant of this name. */
  call: (name: string, attributes?: CommonAttributes & JsonObject) => node(name, attributes),
  if: (test: string, whenTrue: Child, whenFalse?: Child) =>
    node("if", { test }, whenFalse ? [whenTrue, whenFalse] : [whenTrue]),
  /** Sets each field, or each variable spelled `v:name`. */
  set: (values: JsonObject, attributes?: CommonAttributes) => node("set", { ...asFields(values), ...attributes }),
  unset: (name: string, attributes?: CommonAttributes) => node("unset", { ...attributes, field: name }),
  wait: (duration: Duration, attributes?: CommonAttributes) => node("wait", { ...attributes, for: duration }),
  error: (message: string, attributes?: CommonAttributes) => node("error", { ...attributes, msg: message }),
  terminate: (attributes?: CommonAttributes) => node("terminate", attributes),
});
