// A run's values are frozen JSON, so branches, participants and storages can all share them without copying.
import { PixmillError } from "../errors/pixmill-error.ts";
import { LIMITS } from "./limits.ts";
import { refuse } from "./refusal.ts";

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export type JsonObject = { readonly [key: string]: Json };

export const isList = Array.isArray as (value: unknown) => value is readonly Json[];

export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== "object" || value === null) return false;
  // By the length of the chain, so that objects from another realm count too.
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

interface Extent {
  size: number;
  nesting: number;
}

const extents = new WeakMap<object, Extent>();
/** Smaller values are measured again, which costs less than a weak entry costs the garbage collector. */
const WORTH_REMEMBERING = 500;

function freezeAndMeasure(value: Json): Extent {
  if (typeof value !== "object" || value === null) {
    return { size: typeof value === "string" ? value.length + 2 : 4, nesting: 0 };
  }
  const known = extents.get(value);
  if (known) return known;
  const extent = { size: 2, nesting: 1 };
  const add = (inner: Json, punctuation: number) => {
    const { size, nesting } = freezeAndMeasure(inner);
    extent.size += size + punctuation;
    extent.nesting = Math.max(extent.nesting, nesting + 1);
  };
  if (isList(value)) for (const inner of value) add(inner, 1);
  else for (const key in value) add(value[key], key.length + 4);
  Object.freeze(value);
  if (extent.size > WORTH_REMEMBERING) extents.set(value, extent);
  return extent;
}

/** Freezes a value that the engine owns. Large parts that were frozen before cost nothing. */
export function frozen<T extends Json>(value: T): T {
  if (typeof value === "object") freezeAndMeasure(value);
  return value;
}

/** About how many characters of JSON it takes. */
export const sizeOf = (value: Json) => freezeAndMeasure(value).size;

function tooLarge(name: string, how: string): never {
  throw new PixmillError("too-large", `${name} is ${how}. Keep large data in engine.blobs.`);
}

const TOO_DEEP = `nested more than ${LIMITS.nesting} deep, or holds itself`;

/** Freezes a value that is about to be stored, and holds it to the limits. */
export function checkExtent(value: Json, name: string): void {
  const { size, nesting } = freezeAndMeasure(value);
  if (size > LIMITS.size) tooLarge(name, `over ${LIMITS.size / 2 ** 20} MB of JSON`);
  if (nesting > LIMITS.nesting) tooLarge(name, TOO_DEEP);
}

/** A copy of a caller's value as JSON would carry it. What JSON would spoil in silence is refused. */
export function toJson(value: unknown, name: string, nesting = 0): Json {
  if (value === null || value === undefined) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value || 0;
  if (typeof value !== "object")
    refuse(`${name} is ${typeof value === "number" ? value : `a ${typeof value}`}, which JSON cannot hold.`);
  if (extents.has(value)) return value as Json;
  if (nesting > LIMITS.nesting) tooLarge(name.slice(0, 60), TOO_DEEP);
  if (Array.isArray(value)) return Array.from(value, (item, i) => toJson(item, `${name}[${i}]`, nesting + 1));
  if (isObject(value)) {
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    return Object.fromEntries(entries.map(([key, inner]) => [key, toJson(inner, `${name}.${key}`, nesting + 1)]));
  }
  const isBytes = value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);
  if (isBytes) refuse(`${name} holds bytes. Store them with engine.blobs.put(), and pass the reference.`);
  if ("toJSON" in value && typeof value.toJSON === "function") return toJson(value.toJSON(), name, nesting + 1);
  refuse(`${name} is a ${value.constructor.name}, which JSON cannot hold. Pass a plain object or a list.`);
}

export function toJsonObject(value: unknown, name: string): JsonObject {
  if (!isObject(value)) refuse(`${name} must be a plain object.`);
  return toJson(value, name) as JsonObject;
}

export function isSame(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  if (!isObject(a) || !isObject(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSame(a[key], b[key]));
}

/** A value as it reads inside text. */
export function toText(value: Json | undefined): string {
  if (value === null || value === undefined) return "";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}
