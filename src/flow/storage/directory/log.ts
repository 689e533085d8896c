// A run's file. Each commit is two lines of JSON: the change, then the summary. The summary's line end makes the
// commit count, so whatever a crash leaves after the last one is ignored, and is cut off by the next commit.
import fs from "node:fs";
import { promisify } from "node:util";
import { PixmillError } from "../../../errors/pixmill-error.ts";
import type { Change, RunSummary } from "../storage.ts";
import { replaceFile, unless } from "./files.ts";

const NEWLINE = 10;
const CHANGE_START = '{"whole":';

interface Line {
  text: string;
  /** The offset just after its line end. */
  end: number;
}

/** Reads only as far back as it is asked to. An unfinished last line is left out. */
function* linesFromEnd(descriptor: number): Generator<Line> {
  let start = fs.fstatSync(descriptor).size;
  let unread = Buffer.alloc(0);
  while (start > 0 || unread.length > 0) {
    const before = unread.length < 2 ? -1 : unread.lastIndexOf(NEWLINE, -2);
    if (before < 0 && start > 0) {
      const chunk = Buffer.alloc(Math.min(start, Math.max(2048, unread.length)));
      start -= chunk.length;
      fs.readSync(descriptor, chunk, 0, chunk.length, start);
      unread = Buffer.concat([chunk, unread]);
      continue;
    }
    if (unread.at(-1) === NEWLINE) yield { text: unread.toString("utf8", before + 1), end: start + unread.length };
    unread = unread.subarray(0, before + 1);
  }
}

export interface LogTail {
  summary: RunSummary;
  changes: Change[];
  /** The length of the file, without what a crash left. */
  length: number;
}

export function readLog(file: string, since = Infinity): LogTail | undefined {
  const descriptor = unless(["ENOENT"], () => fs.openSync(file, "r"));
  if (descriptor === undefined) return undefined;
  try {
    let tail: LogTail | undefined;
    for (const { text, end } of linesFromEnd(descriptor)) {
      if (text.startsWith(CHANGE_START)) tail?.changes.push(JSON.parse(text));
      else tail ??= { summary: JSON.parse(text), changes: [], length: end };
      if (tail && (tail.summary.revision - tail.changes.length <= since || tail.changes.at(-1)?.whole)) {
        return { ...tail, changes: tail.changes.reverse() };
      }
    }
    throw new SyntaxError("It does not begin with a whole run.");
  } catch (cause) {
    if (!(cause instanceof SyntaxError)) throw cause;
    throw new PixmillError("corrupt", `${file} is damaged. Restore it, or remove the run.`, { cause });
  } finally {
    fs.closeSync(descriptor);
  }
}

const datasync = promisify(fs.fdatasync);

/** The caller holds the run's lock, and `length` is from its own read. */
export async function writeLog(file: string, length: number, summary: RunSummary, { whole, writes }: Change) {
  const lines = `${JSON.stringify({ whole, writes })}\n${JSON.stringify(summary)}\n`;
  if (whole) return replaceFile(file, lines, `${file}.new`);
  const descriptor = fs.openSync(file, "a");
  try {
    if (fs.fstatSync(descriptor).size > length) fs.truncateSync(file, length);
    fs.writeFileSync(descriptor, lines);
    await datasync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
