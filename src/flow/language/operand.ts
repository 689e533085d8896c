// What the two sides of a comparison are, and how they compare.
import { isList, isObject, isSame, type Json, toText } from "../json.ts";
import { quote, refuse } from "../refusal.ts";
import { solePlaceholder, type Template, textTemplate, wholeValue } from "./template.ts";

export interface Operand {
  value: Json;
  /** Data that was not put in quotes. As text it may still stand for a number, since forms and XML give only text. */
  loose?: boolean;
}

const NUMBER = /^[-+]?\d+(\.\d+)?(e[-+]?\d+)?$/i;

function spelledValue(text: string): Json {
  if (text === "true" || text === "false") return text === "true";
  return NUMBER.test(text) ? Number(text) : text;
}

export function quotedOperand(inside: string): Template<Operand> {
  const text = textTemplate(inside.replace(/\\(["'\\])/g, "$1"));
  return (values) => ({ value: text(values) });
}

export function bareOperand(text: string): Template<Operand> {
  const sole = solePlaceholder(text);
  if (sole?.quoted) return (values) => ({ value: toText(sole.value(values)) });
  const data = sole?.value ?? wholeValue(text) ?? (text.includes("${") ? textTemplate(text) : undefined);
  if (data) return (values) => ({ value: data(values), loose: true });
  const literal = { value: text === "null" || text === "nil" ? null : spelledValue(text) };
  return () => literal;
}

const narrowed = ({ value, loose }: Operand) => (loose && typeof value === "string" ? spelledValue(value) : value);

export function isTrue(operand: Operand): boolean {
  const value = narrowed(operand);
  return value !== null && value !== false && value !== "";
}

export function isEmpty(value: Json): boolean {
  return value === null || value === "" || ((isList(value) || isObject(value)) && Object.keys(value).length === 0);
}

export function areEqual(a: Operand, b: Operand): boolean {
  return typeof a.value === typeof b.value ? isSame(a.value, b.value) : narrowed(a) === narrowed(b);
}

/** Below, at or above zero; NaN when one is missing, so that no ordering holds. */
export function order(a: Operand, b: Operand): number {
  const [x, y] = [narrowed(a), narrowed(b)];
  if (typeof x === "number" && typeof y === "number") return x - y;
  if (x === null || y === null) return Number.NaN;
  if (typeof a.value === "string" && typeof b.value === "string") return a.value < b.value ? -1 : +(a.value > b.value);
  refuse(`${quote(a.value)} and ${quote(b.value)} have no order. Compare two numbers or two texts.`);
}
