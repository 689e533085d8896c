// Figures, as people read them.
const UNITS = ["B", "kB", "MB", "GB", "TB"];

export function bytes(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const power = Math.floor(Math.log10(Math.max(rounded, 1)) / 3);
  return `${rounded / 1000 ** power} ${UNITS[power]}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s` : `${Math.round(ms / 60_000)} min`;
}

export function saving(before: number, after: number): string {
  const percent = Math.floor((Math.abs(before - after) / before) * 100);
  return `${bytes(before)} -> ${bytes(after)}, ${percent}% ${after > before ? "larger" : "saved"}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** The library's advice names its options. Here they are flags. */
export const inFlags = (message: string): string =>
  message.replace("Pass { partial: true }", "Add --partial").replace(/(?<=aise |and )limits\./, "--limit ");
