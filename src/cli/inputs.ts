// Finds the images that the arguments stand for, one folder at a time.
import fs from "node:fs";
import path from "node:path";
import { IMAGE_EXTENSION } from "../pipeline/files.ts";
import { breathe } from "../runtime/breathe.ts";
import { identityOf, isWithin, realPath, statOf } from "./paths.ts";
import { refusal, refuse } from "./refuse.ts";

export interface Input {
  /** As the user would write it. */
  readonly path: string;
  /** Where it goes in an output folder. */
  readonly name: string;
  /** Its absolute path, with no links among the folders. A stream has none. */
  readonly origin?: string;
  readonly stats?: fs.BigIntStats;
  /** Why it cannot be read. */
  readonly error?: unknown;
}

/** What a search must leave out, so that outputs do not come back as inputs. */
export interface Exclusion {
  /** A real path. */
  readonly root: string;
  wrote(file: string): boolean;
}

interface Search {
  /** A real path. */
  readonly root: string;
  /** The folders that have been entered through a link. */
  readonly linked: Set<string>;
  readonly ignore: () => void;
}

interface Place extends Input {
  readonly origin: string;
  /** Present until the place, or a folder that holds it, has matched. */
  readonly glob?: { matches(name: string): boolean; depth: number };
}

function absence(file: string): Error {
  if (file.includes("\ufffd")) return refusal("Its name is not valid UTF-8. Rename it.");
  return refusal("There is no such file or folder.");
}

export class Inputs {
  readonly #args: readonly string[];
  readonly #exclusion: Exclusion | undefined;
  #named: Set<string> | undefined;
  #all: Set<string> | undefined;

  constructor(args: readonly string[], exclusion?: Exclusion) {
    this.#args = [...new Set(args)];
    this.#exclusion = exclusion;
  }

  /** In order of argument and then of name. `ignore` is called for each visible file that is not named as an image. */
  async *list(ignore = () => {}): AsyncGenerator<Input> {
    for (const arg of this.#args) {
      try {
        yield* this.#expand(arg, ignore);
      } catch (error) {
        yield { path: arg, name: arg, error };
      }
    }
  }

  /** Whether a file is itself an argument. */
  names(stats: fs.BigIntStats): boolean {
    this.#named ??= new Set(this.#args.flatMap((arg) => statOfArgument(arg) ?? []).map(identityOf));
    return this.#named.has(identityOf(stats));
  }

  /** Whether a file is any of the inputs. The first call lists them all, since a link can lead anywhere. */
  async includes(stats: fs.BigIntStats): Promise<boolean> {
    if (!this.#all) {
      this.#all = new Set();
      for await (const input of this.list()) if (input.stats) this.#all.add(identityOf(input.stats));
    }
    return this.names(stats) || this.#all.has(identityOf(stats));
  }

  async *#expand(arg: string, ignore: () => void): AsyncGenerator<Input> {
    if (arg === "-") return yield { path: arg, name: "image" };
    // A name that exists is never a pattern, whatever is in it.
    const stats = statOf(arg);
    if (stats && !stats.isDirectory()) {
      const name = path.basename(arg);
      if (!stats.isFile()) return yield { path: arg, name };
      return yield { path: arg, name, stats, origin: path.join(realPath(path.dirname(arg)), name) };
    }
    const start = stats ? this.#startOfFolder(arg) : await startOfGlob(arg);
    let isEmpty = true;
    for await (const input of this.#walk(start, { root: start.origin, linked: new Set(), ignore })) {
      isEmpty = false;
      yield input;
    }
    if (isEmpty && !stats) refuse("No image has this name, or matches it as a pattern.");
  }

  /** Beside other arguments a folder keeps its name, so that `photos/*` gives what `photos` does. */
  #startOfFolder(folder: string): Place {
    const name = this.#args.length > 1 ? path.basename(path.resolve(folder)) : "";
    return { path: folder, name, origin: realPath(folder) };
  }

  async *#walk(folder: Place, search: Search, depth = 1): AsyncGenerator<Input> {
    for (const child of (await fs.promises.readdir(folder.origin)).sort()) {
      if (child.startsWith(".")) continue;
      await breathe();
      const [shown, name, origin] = [folder.path, folder.name, folder.origin].map((base) => path.join(base, child));
      const glob = folder.glob?.matches(name) ? undefined : folder.glob;
      if (glob && depth >= glob.depth) continue;
      try {
        const own = fs.lstatSync(origin, { bigint: true, throwIfNoEntry: false });
        if (!own) throw absence(child);
        const stats = own.isSymbolicLink() ? statOf(origin) : own;
        const real = own.isSymbolicLink() && stats ? realPath(origin) : origin;
        if (this.#isOutput(real, stats, search)) continue;
        if (stats?.isDirectory()) {
          if (own.isSymbolicLink()) {
            if (isWithin(folder.origin, real) || isWithin(search.root, real) || search.linked.has(real)) continue;
            search.linked.add(real);
          }
          yield* this.#walk({ path: shown, name, origin: real, glob }, search, depth + 1);
        } else if (glob) continue;
        else if (!IMAGE_EXTENSION.test(child) || (stats && !stats.isFile())) search.ignore();
        else if (stats) yield { path: shown, name, origin, stats };
        else refuse("It is a link to nothing.");
      } catch (error) {
        yield { path: shown, name, error };
      }
    }
  }

  /** The output folder is passed over whole, unless the search began inside it. */
  #isOutput(real: string, stats: fs.BigIntStats | undefined, { root }: Search): boolean {
    const exclusion = this.#exclusion;
    if (!exclusion || !isWithin(real, exclusion.root)) return false;
    if (stats?.isDirectory()) return !isWithin(root, exclusion.root);
    return exclusion.wrote(real);
  }
}

function statOfArgument(arg: string): fs.BigIntStats | undefined {
  try {
    return arg === "-" ? fs.fstatSync(0, { bigint: true }) : statOf(arg);
  } catch {
    // What cannot be looked at fails when it is listed.
    return undefined;
  }
}

/** The search starts in the longest part of the pattern that is a folder, even if that is called "Trip (2024)". */
async function startOfGlob(arg: string): Promise<Place> {
  const { default: picomatch } = await import("picomatch");
  let folder = path.dirname(arg);
  while (!statOf(folder)?.isDirectory() && folder !== path.dirname(folder)) folder = path.dirname(folder);
  const glob = path.relative(folder, arg).replaceAll(path.sep, "/");
  if (!picomatch.scan(glob, { nonegate: true }).isGlob) throw absence(arg);
  const matches = picomatch(glob, { nocase: true, nonegate: true, windows: path.sep === "\\" });
  const depth = glob.includes("**") ? Infinity : glob.split("/").length;
  return { path: folder, name: "", origin: realPath(folder), glob: { matches, depth } };
}
