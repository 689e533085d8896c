import { isList, isObject, type Json } from "../json.ts";
import { refuse } from "../refusal.ts";

/** Keys and list indexes, outermost first. A negative index counts from the end. */
export type Path = readonly string[];

function indexIn(list: readonly Json[], key: string): number {
  if (!/^-?\d+$/.test(key)) return -1;
  return Number(key) < 0 ? list.length + Number(key) : Number(key);
}

/** Only a value's own data is ever read, never its prototype. */
export function readPath(value: Json | undefined, path: Path, from = 0): Json | undefined {
  for (let i = from; i < path.length; i++) {
    if (isList(value)) value = value[indexIn(value, path[i])];
    else value = isObject(value) && Object.hasOwn(value, path[i]) ? value[path[i]] : undefined;
  }
  return value;
}

/** Refuses a write that would destroy what the path leads through. `value` is what `path[0]` names. */
export function checkWritable(value: Json | undefined, path: Path): void {
  for (let i = 1; i < path.length && value !== undefined && value !== null; i++) {
    const index = isList(value) ? indexIn(value, path[i]) : -1;
    if (isList(value) ? index < 0 || index > value.length : !isObject(value)) {
      const problem = isList(value) ? `a list of ${value.length}` : `a ${typeof value}`;
      refuse(`${path.join(".")} cannot be set, because ${path.slice(0, i).join(".")} is ${problem}.`);
    }
    value = readPath(value, [path[i]]);
  }
}

/**
 * The value with `inner` at the path, or with nothing there. Frozen parts are copied and the copies are changed in
 * place, so a run of writes to one large object copies it once.
 */
export function writePath(value: Json | undefined, path: Path, inner: Json | undefined, from = 0): Json | undefined {
  if (from === path.length) return inner;
  if (inner === undefined && readPath(value, path, from) === undefined) return value;
  const key = path[from];
  const next = writePath(readPath(value, [key]), path, inner, from + 1);
  if (isList(value) && indexIn(value, key) >= 0) {
    const list = (Object.isFrozen(value) ? [...value] : value) as Json[];
    list.splice(indexIn(value, key), 1, ...(next === undefined ? [] : [next]));
    return list;
  }
  const object = (!isObject(value) ? {} : Object.isFrozen(value) ? { ...value } : value) as Record<string, Json>;
  if (next === undefined) delete object[key];
  else Object.defineProperty(object, key, { value: next, enumerable: true, writable: true, configurable: true });
  return object;
}
