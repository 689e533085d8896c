import { isList, isObject, type Json, toText } from "../json.ts";
import { LIMITS } from "../limits.ts";
import { quote, refuse } from "../refusal.ts";
import { areEqual, bareOperand, isEmpty, isTrue, type Operand, order, quotedOperand } from "./operand.ts";
import { masked, patternTemplate, type Template } from "./template.ts";

export type Condition = Template<boolean>;

interface Token {
  kind: "pattern" | "quoted" | "symbol" | "word" | "stray";
  text: string;
  start: number;
}

const TOKEN = new RegExp(
  [
    /(?<pattern>\/(?<=[=!]~\s*\/)(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])*\/[imsu]*)/,
    /(?<quoted>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/,
    /(?<symbol>[=!]~|[=!<>]=|&&|\|\||[<>!()[\],]|(?:and|or|not|is|in)(?![^\s()[\]'"]))/,
    /(?<word>(?!["'‘’“”])[^\s=!<>&|()[\],]+)/,
    /(?<stray>\S)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);

const COMPARISONS: Record<string, (a: Operand, b: Operand) => boolean> = {
  "==": areEqual,
  "!=": (a, b) => !areEqual(a, b),
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
};

const STATES: Record<string, (value: Json) => boolean> = {
  set: (value) => value !== null && value !== "",
  empty: isEmpty,
  null: (value) => value === null,
};

const negated =
  (inner: Condition): Condition =>
  (values) =>
    !inner(values);

/** Recursive descent. From loosest to tightest: `or`, `and`, `not`, a comparison. */
class Parser {
  readonly #source: string;
  readonly #tokens: Token[];
  #position = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = Array.from(masked(source).matchAll(TOKEN), ({ 0: { length }, index, groups = {} }) => ({
      kind: Object.keys(groups).find((kind) => groups[kind] !== undefined) as Token["kind"],
      text: source.slice(index, index + length),
      start: index,
    }));
  }

  get #next(): Token | undefined {
    return this.#tokens[this.#position];
  }

  #take(...texts: string[]): string | undefined {
    return this.#next && texts.includes(this.#next.text) ? this.#tokens[this.#position++].text : undefined;
  }

  #expected(what: string): never {
    const found = this.#next ? `${quote(this.#next.text)} at character ${this.#next.start + 1}` : "its end";
    refuse(`The condition ${quote(this.#source)} needs ${what}, not ${found}.`);
  }

  whole(): Condition {
    if (!this.#next) return () => false;
    const condition = this.#any(0);
    return this.#next ? this.#expected("an operator such as ==, and, or") : condition;
  }

  #any(depth: number): Condition {
    const parts = [this.#all(depth)];
    while (this.#take("or", "||")) parts.push(this.#all(depth));
    return (values) => parts.some((part) => part(values));
  }

  #all(depth: number): Condition {
    const parts = [this.#single(depth)];
    while (this.#take("and", "&&")) parts.push(this.#single(depth));
    return (values) => parts.every((part) => part(values));
  }

  #single(depth: number): Condition {
    if (depth > LIMITS.nesting) this.#expected(`at most ${LIMITS.nesting} levels`);
    if (this.#take("not", "!")) return negated(this.#single(depth + 1));
    if (!this.#take("(")) return this.#comparison();
    const inner = this.#any(depth + 1);
    return this.#take(")") ? inner : this.#expected("a )");
  }

  #comparison(): Condition {
    const left = this.#operand();
    const operator = this.#take(...Object.keys(COMPARISONS));
    if (operator) {
      const right = this.#operand();
      return (values) => COMPARISONS[operator](left(values), right(values));
    }
    if (this.#take("=~")) return this.#match(left);
    if (this.#take("!~")) return negated(this.#match(left));
    const is = this.#take("is");
    const not = this.#take("not");
    if (!is && !not && this.#next?.text !== "in") return (values) => isTrue(left(values));
    const test = this.#take("in") ? this.#membership(left) : this.#state(left);
    return not ? negated(test) : test;
  }

  #state(left: Template<Operand>): Condition {
    const state = this.#take(...Object.keys(STATES)) ?? this.#expected("set, empty, null or in");
    return (values) => STATES[state](left(values).value);
  }

  #match(left: Template<Operand>): Condition {
    const token = this.#next;
    if (!token || token.kind === "symbol" || token.kind === "stray") this.#expected("a /pattern/");
    this.#position++;
    const end = token.text.lastIndexOf(token.text[0]);
    const pattern =
      token.kind === "word"
        ? patternTemplate(token.text)
        : patternTemplate(token.text.slice(1, end), token.text.slice(end + 1));
    return (values) => left(values).value !== null && pattern(values).test(toText(left(values).value));
  }

  #membership(left: Template<Operand>): Condition {
    const right = this.#operand();
    return (values) => {
      const [item, { value, items }] = [left(values), right(values) as Operand & { items?: Operand[] }];
      if (isObject(value)) return Object.hasOwn(value, toText(item.value));
      const candidates = items ?? (isList(value) ? value.map((inner) => ({ value: inner })) : []);
      return candidates.some((candidate) => areEqual(item, candidate));
    };
  }

  #operand(): Template<Operand> {
    return this.#take("[") ? this.#list() : this.#scalar();
  }

  #list(): Template<Operand> {
    const templates: Template<Operand>[] = [];
    while (!this.#take("]")) {
      templates.push(this.#scalar());
      if (!this.#take(",") && this.#next?.text !== "]") this.#expected("a comma or ]");
    }
    return (values) => {
      const items = templates.map((item) => item(values));
      return { value: items.map(({ value }) => value), items };
    };
  }

  /** Words in a row are one text, as in `${city} == New York`. */
  #scalar(): Template<Operand> {
    const first = this.#next;
    if (first?.kind === "quoted") return quotedOperand(this.#tokens[this.#position++].text.slice(1, -1));
    if (first?.kind !== "word") this.#expected("a value");
    while (this.#next?.kind === "word") this.#position++;
    return bareOperand(this.#source.slice(first.start, this.#next?.start).trimEnd());
  }
}

export function parseCondition(source: Json): Condition {
  if (typeof source === "object" && source !== null) refuse(`A condition is text, not ${quote(source)}.`);
  return new Parser(toText(source)).whole();
}
