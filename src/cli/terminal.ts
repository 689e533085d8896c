// All that the command prints goes through here, because a file's name can hold anything.
import os from "node:os";

const { stdout, stderr } = process;
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;
const ERASE_LINE = "\r\x1b[K";

/** The escapes are JSON's, so a line of JSON stays one. */
const printable = (text: string) =>
  text.replace(CONTROLS, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const hasStatusLine = Boolean(stderr.isTTY) && process.env.TERM !== "dumb";
let statusIsShown = false;

/** Shows a line until the next thing is printed. */
export function showStatus(text: string): void {
  if (text || statusIsShown) stderr.write(ERASE_LINE + text.slice(0, (stderr.columns || 80) - 1));
  statusIsShown = text !== "";
}

// A failed write is seen by its own callback, and with no standard error there is nobody left to tell.
for (const stream of [stdout, stderr]) stream.on("error", () => {});

/** Writes to standard output. When its reader has gone, the process ends as quietly as any other filter. */
export function emit(data: string | Uint8Array): Promise<void> {
  if (stdout.isTTY) showStatus("");
  return new Promise((resolve, reject) =>
    stdout.write(data, (error) => {
      if (Object(error).code === "EPIPE") process.exit(128 + (os.constants.signals.SIGPIPE ?? 0));
      if (error) reject(error);
      else resolve();
    }),
  );
}

export const print = (...lines: string[]): Promise<void> => emit(`${lines.map(printable).join("\n")}\n`);

/** A line on standard error. */
export function remark(text: string): void {
  showStatus("");
  stderr.write(`${printable(text)}\n`);
}

export const complain = (text: string): void => remark(`pixmill: ${text}`);
