// Reads the values of flags as people type them. Their ranges are the pipeline's to check.
import { InvalidArgumentError } from "commander";
import type { Region } from "../image/shape.ts";

function expected(example: string): never {
  throw new InvalidArgumentError(`Write it as ${example}.`);
}

/** A comma before exactly three digits might be either a decimal point or a thousands separator, so it is neither. */
const DECIMAL = /^[-+]?(\d+|\d*\.\d+|\d+,(?!\d{3}$)\d+)$/;
const decimal = (text: string) => (DECIMAL.test(text) ? Number(text.replace(",", ".")) : undefined);

/** A number, with or without its unit. */
export const numberIn =
  (unit: string, example: string) =>
  (text: string): number =>
    decimal(text.toLowerCase().replace(unit, "").trim()) ?? expected(example);

/** 1.2 or 120%. */
export const amount = (text: string): number => numberIn("%", "0.5 or 50%")(text) / (text.includes("%") ? 100 : 1);

/** A kilobyte is 1000 bytes, which meets a limit that was meant either way. */
export function byteCount(text: string): number {
  const example = "300000, 300kb, 1.5mb or 2MiB";
  const [, digits, prefix, binary] = text.trim().match(/^(.*?)\s*(?:([kmg])(i)?)?(?:b|bytes?)?$/i) ?? expected(example);
  if (!prefix)
    return /^(\d+|\d{1,3}([,._ ]\d{3})+)$/.test(digits) ? Number(digits.replace(/\D/g, "")) : expected(example);
  const unit = (binary ? 1024 : 1000) ** ("kmg".indexOf(prefix.toLowerCase()) + 1);
  return Math.round((decimal(digits) ?? expected(example)) * unit);
}

export function limit(text: string, earlier: object = {}): object {
  const [, name, size] = text.match(/^(\w+)=(.+)$/) ?? expected("NAME=AMOUNT, such as memory=2gb");
  return { ...earlier, [name]: byteCount(size) };
}

export function region(text: string): Region {
  const match = text.match(/^(\d+)x(\d+)\+(\d+)\+(\d+)$/i) ?? expected("WIDTHxHEIGHT+LEFT+TOP, such as 800x600+40+0");
  const [width, height, left, top] = match.slice(1).map(Number);
  return { left, top, width, height };
}

export const words = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...(text.match(/[^\s,]+/g) ?? []),
];

const FORMATS = ["jpeg", "png", "webp", "avif", "jxl", "rgba"];

/** The format that goes by a name or an extension, if it is one that can be written. */
export function formatCalled(text: string): string | undefined {
  const name = text.toLowerCase().replace(/^\./, "").replace("jpg", "jpeg");
  return FORMATS.find((format) => format === name);
}

export const format = (text: string): string => formatCalled(text) ?? expected(`one of ${FORMATS.join(", ")}`);
