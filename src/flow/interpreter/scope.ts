// Fields and variables lie in layers, one for each branch or subprocess. A read looks outward through them and a
// write goes to the nearest, so a branch costs what it changes, however much it inherits.
import { isBlobReference } from "../blob-reference.ts";
import { checkExtent, frozen, isList, isObject, isSame, type Json, type JsonObject } from "../json.ts";
import { checkWritable, type Path, readPath, writePath } from "../language/path.ts";
import type { Address, Space, Values } from "../language/template.ts";
import type { Entry, Frame, Layer } from "./records.ts";
import type { Draft } from "./state.ts";

/** With no value, it unsets. */
export type Edit = readonly [path: Path, value: Json | undefined];

/** The edits that turn one value into another. A blob reference is one thing, and is never taken apart. */
function differences(path: Path, before: Json | undefined, after: Json | undefined): Edit[] {
  if (before === after) return [];
  if (!isObject(before) || !isObject(after) || isBlobReference(before) || isBlobReference(after)) {
    return isSame(before, after) ? [] : [[path, after]];
  }
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  return keys.flatMap((key) => differences([...path, key], readPath(before, [key]), readPath(after, [key])));
}

export function layerValues(layer: Iterable<[string, Entry]>): JsonObject {
  const defined = [...new Map(layer)].filter(([, { value }]) => value !== undefined);
  return Object.fromEntries(defined.map(([name, { value }]) => [name, frozen(value as Json)]));
}

/** What one frame sees. */
export class Scope implements Values {
  readonly #draft: Draft;
  readonly #frame: Frame;

  constructor(draft: Draft, frame: Frame) {
    this.#draft = draft;
    this.#frame = frame;
  }

  /** The frames that own this frame's layers, innermost first. */
  #owners(space: Space, atRoot = false): Frame[] {
    const owners: Frame[] = [];
    for (let frame: Frame | undefined = this.#frame; frame; frame = this.#draft.parentOf(frame)) {
      if (frame[space]) owners.push(frame);
    }
    return atRoot ? owners.slice(-1) : owners;
  }

  read({ space, path, atRoot }: Address): Json | undefined {
    for (const { id } of this.#owners(space, atRoot)) {
      const entry = this.#draft.get(`${space}/${id}`, path[0]);
      if (entry) return readPath(entry.value, path, 1);
    }
  }

  /** Every entry in sight, outermost first; or only those in layers deeper than `depth`. */
  entries(space: Space, depth = -1): Layer {
    const owners = this.#owners(space).filter((owner) => owner.depth > depth);
    return owners.reverse().flatMap(({ id }) => this.#draft.entries(`${space}/${id}`));
  }

  all(space: Space): JsonObject {
    return layerValues(this.entries(space));
  }

  /** Makes all of the edits or, if one passes a limit, none. */
  write(space: Space, edits: readonly Edit[], atRoot = false): void {
    if (edits.length === 0) return;
    const [owner] = this.#owners(space, atRoot);
    const table = `${space}/${owner.id}` as const;
    const isMerged = space === "fields" && owner.parent !== undefined;
    const changed = new Map<string, { value?: Json; paths?: Path[] }>();
    for (const [path, value] of edits) {
      const [name, ...inside] = path;
      let entry = changed.get(name);
      if (!entry) {
        const own = this.#draft.get(table, name);
        const current = this.read({ space, path: [name], atRoot });
        entry = { value: current && frozen(current), paths: own ? own.paths && [...own.paths] : [] };
        changed.set(name, entry);
      }
      // Taking an item out of a list moves the others, which changes the whole list.
      const moves = value === undefined && isList(readPath(entry.value, inside.slice(0, -1)));
      const written = moves ? inside.slice(0, -1) : inside;
      entry.value = writePath(entry.value, inside, value && frozen(value));
      if (!isMerged || written.length === 0) entry.paths = undefined;
      else if (!isSame(entry.paths?.at(-1), written)) entry.paths?.push(written);
    }
    for (const [name, { value = null }] of changed) checkExtent(value, name);
    for (const [name, entry] of changed) {
      // An unset field must hide the one further out. An unset variable shows the caller's again.
      this.#draft.set(table, name, entry.value === undefined && !isMerged ? undefined : entry);
    }
  }

  set({ space, path, atRoot }: Address, value: Json | undefined): void {
    if (value !== undefined) checkWritable(this.read({ space, path: [path[0]], atRoot }), path);
    this.write(space, [[path, value]], atRoot);
  }

  /** Sets each of these fields. */
  merge(fields: JsonObject): void {
    const edits = Object.entries(fields).flatMap(([name, value]) => this.#changesTo([name], value));
    this.write("fields", edits);
  }

  /** What a branch's layer has changed of the fields that are seen here. */
  changesIn(layer: Layer): Edit[] {
    return layer.flatMap(([name, { value, paths = [[]] }]) =>
      paths.flatMap((inside) => this.#changesTo([name, ...inside], readPath(value, inside))),
    );
  }

  #changesTo(path: Path, value: Json | undefined): Edit[] {
    return differences(path, this.read({ space: "fields", path }), value);
  }
}
