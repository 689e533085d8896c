// A folder of outputs, which remembers what was written in it, from what and how.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { version } from "../../package.json";
import { withLock } from "../flow/storage/directory/lock.ts";
import type { Pipeline, Result } from "../index.ts";
import { withExtension } from "../pipeline/files.ts";
import { type Destination, refuseInput } from "./destination.ts";
import type { Flags } from "./flags.ts";
import type { Exclusion, Input, Inputs } from "./inputs.ts";
import { digest, Ledger } from "./ledger.ts";
import { realPath, statOf, writeWhole } from "./paths.ts";
import { refuse } from "./refuse.ts";
import { type Findings, findingsOf, outputOf, type Rendition, renditionsOf } from "./report.ts";
import { formatsOf } from "./stages.ts";

/** The number is the version of what is stored. */
const STATE = path.join(".pixmill", "1");
const LOCK = path.join(STATE, "lock");
/** Writers take turns, so one name will do, and the next write clears what a killed one left. */
const DRAFT = ".pixmill-draft";
const NOT_IN_NAMES = /[\p{Cc}/\\:*?"<>|]/gu;

/** Whose a name is. Paths are relative to the folder, so that a project can be moved whole. */
interface Claim {
  name: string;
  source: string;
  variant?: string;
  recipe: string;
  /** The digest of the contents. */
  content: string;
  /** The size and time, which save reading the contents while they hold. */
  stamp: string;
  /** The digest of the earlier output, which is still there if the run was killed before its rename. */
  replaces?: string;
}

/** A finished input. */
interface Receipt extends Findings {
  recipe: string;
}

type Bid = Omit<Claim, "name" | "stamp">;

/** Names that some disks cannot tell apart are one name on all, since folders get copied. */
const claimKey = (name: string) => `name ${name.normalize().toUpperCase().toLowerCase()}`;
const stampOf = (stats?: fs.BigIntStats) => `${stats?.size} ${stats?.mtimeNs}`;

/** The names that an output may have, best first: a.webp, a.png.webp, and one that only this source would choose. */
function namesFor(input: Input, { result, variant }: Rendition, source: string): string[] {
  const plain = withExtension(input.name, result.format);
  const extension = path.extname(plain) || `.${result.format}`;
  const stem = plain.slice(0, -extension.length);
  const ending = (variant === undefined ? "" : `-${variant.replace(NOT_IN_NAMES, "_")}`) + extension;
  const mark = Buffer.from(digest(`${source}\0${variant}`), "base64url").toString("hex", 0, 4);
  return [stem, ...(plain === input.name ? [] : [input.name]), `${stem}-${mark}`].map((start) => start + ending);
}

export class OutputFolder implements Destination, Exclusion {
  readonly root: string;
  readonly #shown: string;
  readonly #flags: Flags;
  readonly #ledger: Ledger;
  readonly #settings: string;
  /** Runs in different formats write different files, so each has receipts of its own. */
  readonly #formats: string;

  constructor(folder: string, chain: Pipeline, flags: Flags) {
    if (statOf(folder)?.isDirectory() === false) refuse(`${folder} is a file. Give --out a folder or an image's name.`);
    this.root = realPath(folder);
    this.#shown = folder;
    this.#flags = flags;
    this.#ledger = new Ledger(this.#pathOf(STATE));
    this.#settings = digest(`${version} ${flags.partial} ${JSON.stringify(chain)}`);
    this.#formats = formatsOf(chain).join();
  }

  wrote(file: string): boolean {
    const name = path.relative(this.root, file);
    const claim = this.#ledger.get<Claim>(claimKey(name));
    return claim?.name === name && this.#isOurs(claim, this.#contentOf(name, claim));
  }

  recall(input: Input): Findings | undefined {
    if (this.#flags.force || !input.origin) return undefined;
    const { key, recipe } = this.#identify(input);
    const receipt = this.#ledger.get<Receipt>(key);
    if (receipt?.recipe !== recipe) return undefined;
    const isIntact = receipt.outputs.every(({ path: name }) => {
      const claim = this.#ledger.get<Claim>(claimKey(name));
      return claim?.recipe === recipe && this.#contentOf(name, claim) === claim.content;
    });
    return isIntact ? this.#show(receipt) : undefined;
  }

  /** Other processes may be writing to the same folder, as under `xargs -P`. */
  save(input: Input, result: Result, inputs: Inputs): Promise<Findings> {
    return withLock(this.#pathOf(LOCK), () => this.#save(input, result, inputs), { lasting: true });
  }

  async #save(input: Input, result: Result, inputs: Inputs): Promise<Findings> {
    const { key, source, recipe } = this.#identify(input);
    const findings = findingsOf(result, []);
    for (const rendition of renditionsOf(result)) {
      const bid = { source, recipe, variant: rendition.variant, content: digest(rendition.result.bytes) };
      const names = namesFor(input, rendition, source);
      const name = names.find((candidate) => this.#isFree(candidate, bid));
      if (name === undefined) refuse(`Every name for it is taken: ${names.join(", ")}. Rename it.`);
      await this.#write(name, rendition.result.bytes, bid, inputs);
      if (name !== names[0]) findings.warnings.push(`Another output is called ${names[0]}, so this is ${name}.`);
      findings.outputs.push(outputOf(rendition, name));
    }
    if (input.origin) this.#ledger.set(key, { ...findings, recipe });
    return this.#show(findings);
  }

  #pathOf(name: string): string {
    return path.resolve(this.root, name);
  }

  #show({ source, outputs, tags, analysis, warnings }: Findings): Findings {
    const shown = outputs.map((output) => ({ ...output, path: path.join(this.#shown, output.path) }));
    return { source, outputs: shown, tags, analysis, warnings };
  }

  #identify({ origin, name, stats }: Input) {
    // No two streams are the same source.
    const source = origin ? path.relative(this.root, origin) : randomUUID();
    // Some editors keep a file's size and modification time, but none can keep the time of its last change.
    const recipe = digest(`${this.#settings} ${source} ${stampOf(stats)} ${stats?.ctimeNs}`);
    return { key: `source ${source}\0${name}\0${this.#formats}`, source, recipe };
  }

  /** The digest of what has a name now. */
  #contentOf(name: string, claim?: Claim): string | undefined {
    const stats = statOf(this.#pathOf(name));
    if (!stats?.isFile()) return undefined;
    return stampOf(stats) === claim?.stamp ? claim.content : digest(fs.readFileSync(this.#pathOf(name)));
  }

  /** A power cut can leave a new file empty. */
  #isOurs(claim: Claim | undefined, content: string | undefined): boolean {
    return !!claim && !!content && [claim.content, claim.replaces, digest("")].includes(content);
  }

  /** A name stays with its source while that exists. After that its file may be the only copy, and is kept. */
  #isFree(name: string, bid: Bid): boolean {
    const claim = this.#ledger.get<Claim>(claimKey(name));
    if (!claim || (claim.source === bid.source && claim.variant === bid.variant)) return true;
    if (statOf(this.#pathOf(claim.source))) return false;
    const content = this.#contentOf(claim.name, claim);
    return !content || (claim.name === name && (content === bid.content || !!this.#flags.overwrite));
  }

  async #write(name: string, bytes: Uint8Array, bid: Bid, inputs: Inputs): Promise<void> {
    const file = this.#pathOf(name);
    const shown = path.join(this.#shown, name);
    const existing = statOf(file);
    const claim = existing && this.#ledger.get<Claim>(claimKey(name));
    const content = existing && this.#contentOf(name, claim);
    const isOurs = this.#isOurs(claim, content);
    if (existing) {
      if (!existing.isFile()) refuse(`${shown} is in the way, and is not a file.`);
      if (isOurs ? inputs.names(existing) : await inputs.includes(existing)) refuseInput(shown);
      if (!isOurs && content !== bid.content && !this.#flags.overwrite) {
        const why = claim ? "has been changed since pixmill wrote it" : "was not written by pixmill";
        refuse(`${shown} ${why}. Move it, or add --overwrite.`);
      }
    }
    const draft = path.join(path.dirname(file), DRAFT);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    // The claim comes first, so that no output is ever without one.
    writeWhole(file, bytes, draft, () => {
      const stamp = stampOf(statOf(draft));
      this.#ledger.set(claimKey(name), { ...bid, name, stamp, replaces: isOurs ? content : undefined });
    });
  }
}
