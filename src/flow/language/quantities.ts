import type { Json } from "../json.ts";
import { quote, refuse } from "../refusal.ts";

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const TERM = /\s*(\d+(?:\.\d+)?|\.\d+)\s*(ms|[smhdw])\s*/gy;

/** Milliseconds, from text such as `1h30m`, or from a number of seconds. */
export function duration(value: Json): number {
  if (typeof value === "number" && value >= 0) return Math.round(value * 1000);
  const terms = typeof value === "string" ? [...value.matchAll(TERM)] : [];
  if (terms.length === 0 || terms.map(([term]) => term).join("") !== value) {
    refuse(
      `${quote(value)} is not a duration. Write one such as 500ms, 1.5s or 1h30m; the units are ms, s, m, h, d, w.`,
    );
  }
  return Math.round(terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * UNITS[unit], 0));
}

const INSTANT = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(?:Z|([-+]\d\d):?(\d\d)?)$/i;

/** A time with its zone. Without one, the machines that share a run might disagree. */
export function instant(value: Json): number {
  const [, day, clock, hours = "+00", minutes = "00"] =
    INSTANT.exec(typeof value === "string" ? value.trim() : "") ?? [];
  const time = Date.parse(`${day}T${clock}${hours}:${minutes}`);
  // Parsing alone would take 31 February for a day in March.
  if (day && !Number.isNaN(time) && new Date(day).toJSON().startsWith(day)) return time;
  refuse(`${quote(value)} is not a time. Write a real one with its zone, such as 2030-01-31T09:00:00Z.`);
}

/** A whole number, which XML and `${}` give as text. */
export function wholeNumber(name: string, least = Number.MIN_SAFE_INTEGER): (value: Json) => number {
  return (value) => {
    const number = typeof value === "string" && /^\s*-?\d+\s*$/.test(value) ? Number(value) : value;
    if (typeof number === "number" && Number.isSafeInteger(number) && number >= least) return number;
    refuse(`${name} must be a whole number${least >= 0 ? ` of at least ${least}` : ""}, not ${quote(value)}.`);
  };
}

/** Takes a missing value as no value, since that is what a missing field fills in. */
export function unlessBlank<T>(convert: (value: Json) => T): (value: Json) => T | undefined {
  return (value) => (value === null || value === "" ? undefined : convert(value));
}
