// Turns a request's query into a pipeline's stages. Values are only read here: the stages' own rules check them.
import { PixmillError } from "../errors/pixmill-error.ts";
import { integer, invalid, number, oneOf } from "../errors/rules.ts";
import { type CompressOptions, compress } from "../ops/compress/options.ts";
import { operationOf } from "../ops/operations.ts";
import type { StageJSON } from "../pipeline/json.ts";

type Reader<T> = (text: string, name: string) => T;

const word: Reader<string> = (text) => text.toLowerCase();

const decimal: Reader<number> = (text, name) =>
  /^-?(\d+(\.\d+)?|\.\d+)$/.test(text) ? Number(text) : invalid(name, "a number", text);

const upTo =
  (least: number, most: number): Reader<number> =>
  (text, name) =>
    number(least, most)(decimal(text, name), name);

const flag: Reader<boolean> = (text, name) => {
  if (/^(|1|true)$/i.test(text)) return true;
  return /^(0|false)$/i.test(text) ? false : invalid(name, "true or false", text);
};

/** An amount whose name alone means 1. */
const amount: Reader<number> = (text, name) =>
  /^[a-z]*$/i.test(text) ? Number(flag(text, name)) : decimal(text, name);

function numbers(...keys: string[]): Reader<Record<string, number>> {
  return (text, name) => {
    const parts = text.split(",");
    if (parts.length !== keys.length) invalid(name, keys.join(","), text);
    return Object.fromEntries(keys.map((key, i) => [key, decimal(parts[i].trim(), name)]));
  };
}

const READERS = {
  crop: numbers("left", "top", "width", "height"),
  rotate: decimal,
  flip: word,
  width: decimal,
  height: decimal,
  dpr: upTo(0.1, 8),
  fit: word,
  position: (text: string, name: string) => (text.includes(",") ? numbers("x", "y")(text, name) : word(text, name)),
  enlarge: flag,
  // A "#" would end the query, so hexadecimal colours may go without.
  background: (text: string) => text.replace(/^(?=[\da-f]+$)/i, "#"),
  brightness: decimal,
  contrast: decimal,
  saturation: decimal,
  vibrance: decimal,
  grayscale: amount,
  sepia: amount,
  blur: upTo(0, 250),
  sharpen: amount,
  format: (text: string, name: string) => word(text, name).replace(/^jpg$/, "jpeg"),
  quality: decimal,
  lossless: flag,
  animated: flag,
};

export type Parameter = keyof typeof READERS;
type Values = { [Name in Parameter]?: ReturnType<(typeof READERS)[Name]> };

export const PARAMETERS = Object.keys(READERS) as Parameter[];

const SHORT_NAMES = new Map(Object.entries({ w: "width", h: "height", q: "quality", f: "format", bg: "background" }));

/** What sites add to a link that is shared. */
export const isTracking = (name: string): boolean => /^(utm_\w+|fbclid|gclid)$/.test(name);

/** A version, to get past caches, and the parts of a signature. */
const isForOthers = (name: string) => ["v", "sig", "expires"].includes(name) || isTracking(name);

const FILTERS = ["brightness", "contrast", "saturation", "vibrance", "grayscale", "sepia", "blur"] as const;

export interface QueryRules {
  readonly maxSide: number;
  readonly parameters: readonly Parameter[];
  /** What `format` may be, besides "auto". */
  readonly formats: readonly string[];
}

export interface Query {
  /** Each kind at most once, and always in the same order. */
  readonly stages: StageJSON[];
  /** Its `format` may be "auto". */
  readonly compress: CompressOptions;
}

function refuse(message: string): never {
  throw new PixmillError("invalid-option", message);
}

function readValues(search: URLSearchParams, allowed: readonly Parameter[]): Values {
  const values: Record<string, unknown> = {};
  for (const [given, text] of search) {
    if (isForOthers(given)) continue;
    const name = (SHORT_NAMES.get(given) ?? given) as Parameter;
    if (!allowed.includes(name)) {
      refuse(`There is no parameter ${JSON.stringify(given.slice(0, 60))}. Use ${allowed.join(", ") || "none"}.`);
    }
    if (name in values) refuse(`${name} is given twice.`);
    values[name] = READERS[name](text.trim(), given);
  }
  return values;
}

/** Whatever is asked, neither side of the result is longer than `maxSide`. */
function resizing(values: Values, maxSide: number): [string, unknown][] {
  const { dpr = 1, fit, position, enlarge, background } = values;
  const side = (name: "width" | "height") => {
    const length = values[name];
    if (length === undefined) return maxSide;
    const scaled = Math.max(1, Math.round(integer(1, maxSide)(length, name) * dpr));
    return integer(1, maxSide)(scaled, `${name} times dpr`);
  };
  const box = { width: side("width"), height: side("height"), fit, position, enlarge, background };
  operationOf("resize").check(box, "resize");
  if (!values.width || !values.height) {
    const hasSide = values.width ?? values.height;
    return [["resize", { width: box.width, height: box.height, enlarge: hasSide ? enlarge : undefined }]];
  }
  if (fit !== "outside") return [["resize", box]];
  if (enlarge) refuse("enlarge cannot go with fit=outside, whose size has no bound.");
  return [
    ["resize", box],
    ["resize", { width: maxSide, height: maxSide }],
  ];
}

/** Throws `invalid-option` for a query that is unknown, repeated, out of range or past the rules. */
export function parseQuery(search: URLSearchParams, rules: QueryRules): Query {
  const values = readValues(search, rules.parameters);
  const { crop, rotate, flip, sharpen, format, quality, lossless, animated, background } = values;
  if (format !== undefined) oneOf(["auto", ...rules.formats])(format, "format");
  const asked: [string, unknown][] = [
    ...Object.entries({ crop, rotate, flip }),
    ...resizing(values, rules.maxSide),
    ...FILTERS.map((name): [string, unknown] => [name, name === "blur" ? values.blur || undefined : values[name]]),
    ["sharpen", sharpen ? { amount: sharpen } : undefined],
  ];
  return {
    stages: asked
      .filter(([, argument]) => argument !== undefined)
      .map(([name, argument]) => ({ [name]: operationOf(name).check(argument, name) })),
    compress: compress.check({ format, quality, lossless, animated, background }, "compress"),
  };
}
